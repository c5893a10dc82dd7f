"""The error that users are meant to read."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """A fault in the user's files or settings. The message names the file, cause and cure."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the closest choice, with a leading space; empty if none is close."""
    by_lower = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1)
    return f" Did you mean {by_lower[close[0]]!r}?" if close else ""


def listing(items: Iterable[str], most: int = 20) -> str:
    """Items joined by commas, cut short after `most`."""
    items = list(items)
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest
