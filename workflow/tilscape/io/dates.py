"""Dates as clinical tables write them."""

import re
from collections.abc import Iterable
from datetime import datetime

_TIME = re.compile(r"[T ]\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[AP]M|Z| UTC|[+-]\d\d:?\d\d)?$", re.I)
_NUMERIC = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)")
_CLEAR = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%d%b%Y")


def _numeric(text: str) -> re.Match | None:
    return _NUMERIC.fullmatch(_TIME.sub("", text))


def orders_shown(texts: Iterable[str]) -> set[str]:
    """`day_first` if some date can only be that, or has dots; likewise `month_first`."""
    orders = set()
    for match in filter(None, map(_numeric, texts)):
        if int(match[3]) > 12:
            orders.add("month_first")
        elif int(match[1]) > 12 or match[2] == ".":
            orders.add("day_first")
    return orders


def needs_order(text: str) -> bool:
    """Whether this is a date in numbers with the year last."""
    return _numeric(text) is not None


def parse_date(text: str, order: str | None) -> datetime | None:
    """The day, without any time; `None` if it is no date. Two-digit years are 1969 to 2068."""
    forms: Iterable[str] = _CLEAR
    if match := _numeric(text):
        year = "%Y" if len(match[4]) == 4 else "%y"
        forms = [f"%d %m {year}" if order == "day_first" else f"%m %d {year}"]
    elif re.fullmatch(r"\d{8}", text):
        forms = ["%Y%m%d"]
    words = re.sub(r"[-/., ]+", " ", _TIME.sub("", text))
    for form in forms:
        try:
            return datetime.strptime(words, form)
        except ValueError:
            continue
    return None
