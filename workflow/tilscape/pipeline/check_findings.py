"""What a check found, and how it is shown."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tilscape.base.errors import InputError, listing

MOST_KINDS = 50
_FILE = "\0"  # stands for the file in a message, so that one fault in many files is told once


@dataclass
class Findings:
    folder: Path
    problems: dict[str, list[Path]] = field(default_factory=dict)  # each with the files it is in
    notes: list[str] = field(default_factory=list)

    def add(self, file: Path, *problems: str) -> None:
        for problem in problems:
            self.problems.setdefault(problem.replace(str(file), _FILE), []).append(file)

    @contextmanager
    def about(self, file: Path) -> Iterator[None]:
        """Record a refusal of this file, and carry on."""
        try:
            yield
        except InputError as error:
            self.add(file, str(error))
        except OSError as error:
            self.add(file, f"{error.filename or file}: {error.strerror or error}.")

    @property
    def count(self) -> int:
        return sum(map(len, self.problems.values()))

    def _by_file(self) -> dict[Path, list[str]]:
        by_file: dict[Path, list[str]] = {}
        for problem, files in list(self.problems.items())[:MOST_KINDS]:
            first, *others = sorted(set(files))
            text = problem.removeprefix(f"{_FILE}:").removeprefix(f"{_FILE}, ").lstrip()
            if others:
                text += f"\nThe same in {len(others):,} more: {listing(map(str, others), 3)}."
            by_file.setdefault(first, []).append(text.replace(_FILE, "It", 1).replace(_FILE, "it"))
        return by_file

    def text(self) -> str:
        """The notes, then the problems by file, then the verdict."""
        lines = list(self.notes)
        for file, problems in self._by_file().items():
            lines += ["", f"{file}:", *("  - " + text.replace("\n", "\n    ") for text in problems)]
        if len(self.problems) > MOST_KINDS:
            lines += ["", f"{len(self.problems) - MOST_KINDS:,} more are not shown."]
        verdict = f"{self.count or 'No'} problem{'s' * (self.count != 1)} found."
        return "\n".join([*lines, "", verdict]).replace(f"{self.folder}{os.sep}", "").lstrip()
