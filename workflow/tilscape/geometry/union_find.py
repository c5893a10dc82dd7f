"""Groups that grow by merging, for use in kernels."""

from tilscape.base.arrays import Ints
from tilscape.base.jit import kernel


@kernel
def root_of(parent: Ints, member: int) -> int:
    """The head of a member's group in a union-find forest, whose paths it halves."""
    while parent[member] != member:
        parent[member] = parent[parent[member]]
        member = parent[member]
    return member
