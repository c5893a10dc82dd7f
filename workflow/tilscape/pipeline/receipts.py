"""A cohort step's receipt: the list of the files that it wrote, saved when they are all whole."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tilscape.base.files import write_text


def rule_of(receipt: Path) -> str:
    return receipt.name.split(".")[0]


def listed(receipt: Path) -> list[str]:
    """The files on a receipt, within the results folder; none if there is no receipt."""
    return json.loads(receipt.read_bytes()) if receipt.exists() else []


def files_on(receipts: Iterable[Path]) -> list[Path]:
    return [receipt.parents[1] / name for receipt in receipts for name in listed(receipt)]


def withdraw(receipt: Path, keep: Iterable[Path] = ()) -> None:
    """Delete a receipt and the files on it. Nothing else in the results folder is ever deleted."""
    for file in set(files_on([receipt])).difference(keep):
        file.unlink(missing_ok=True)
    receipt.unlink()


@contextmanager
def replacing(receipt: Path) -> Iterator[list[Path]]:
    """Replace a step's earlier results by the files that the caller adds to the list.

    Earlier receipts are voided first, so that a mix of old and new files never passes as either.
    """
    rule = rule_of(receipt)
    for earlier in receipt.parent.glob(f"{rule}.*.json"):
        earlier.rename(earlier.with_suffix(".void"))
    written: list[Path] = []
    yield written
    for void in receipt.parent.glob(f"{rule}.*.void"):
        withdraw(void, keep=written)
    names = sorted(str(file.relative_to(receipt.parents[1])) for file in written)
    write_text(receipt, json.dumps(names, indent=0))
