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


@kernel
def join(parent: Ints, i: int, j: int) -> bool:
    """Put two members in one group, headed by its lowest, and say whether they were apart."""
    a, b = root_of(parent, i), root_of(parent, j)
    parent[max(a, b)] = min(a, b)
    return a != b
