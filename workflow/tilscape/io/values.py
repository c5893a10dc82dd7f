"""What the text in a table's field means: missing, a label or a number."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tilscape.base.arrays import Floats
from tilscape.base.errors import InputError

# As R, pandas, SPSS, SAS, Stata, databases and Excel write it. "None" and "-" can be real labels.
MISSING = frozenset(
    ["", ".", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "#N/A", "#NULL!"]
) | {"#NV", "#N/D", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!"}
NOT_A_NUMBER = MISSING | {"None", "na", "-", "--", "–", "—"}

_WHOLE = re.compile(r"(-?\d+)[.,]0{1,2}")
_EXPONENT = r"([eE][+-]?\d+)?$"
_EITHER = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"  # 1,234: a decimal mark, or thousands
_POINT = r"^[+-]?(\d*|[1-9]\d{0,2}(,\d{3})+)\.\d*" + _EXPONENT
_COMMA = r"^[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+),\d*" + _EXPONENT
_GROUPED = r"^[+-]?[1-9]\d{0,2}((,\d{3}){2,}|(\.\d{3}){2,})$"
_NUMBER = r"(?i)^[+-]?(\d+\.?\d*|\.\d+|inf|infinity)" + _EXPONENT


def label_key(label: str) -> str:
    """A label without what saving it again changes: `1.0` is `1`, and `TRUE` is `true`."""
    if whole := _WHOLE.fullmatch(label):
        return whole[1]
    return label.lower() if label.lower() in ("true", "false") else label


class Decimal(NamedTuple):
    """A table's decimal mark, and whether the table or the user has shown it."""

    mark: str = "."
    shown: bool = False
    setting: str = "decimal"  # the key that settles a doubt


def table_decimal(fields: Iterable[str], delimiter: str) -> Decimal:
    """The mark that some of a table's fields show; else the usual one for its delimiter."""
    clear = re.compile(r"-?(?![1-9]\d{0,2}[.,]\d{3}$)\d+([.,])\d+")
    marks = {match[1] for field in fields if (match := clear.fullmatch(field))}
    return Decimal(marks.pop(), True) if len(marks) == 1 else Decimal(",."[delimiter != ";"])


def chosen_decimal(found: Decimal, choice: str | None, setting: str) -> Decimal:
    """The user's choice, `point` or `comma`, over what was found."""
    if choice is None:
        return found._replace(setting=setting)
    return Decimal("." if choice == "point" else ",", True, setting)


def _matches(text: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def _without_missing(text: pa.Array) -> pa.Array:
    return pc.if_else(pc.is_in(text, pa.array(NOT_A_NUMBER, text.type)), None, text)


def _with_points(text: pa.Array, decimal: Decimal, where: Callable[[int], str]) -> pa.Array:
    """Numbers with a decimal point and no thousands mark. A column's own evidence comes first."""
    either = _matches(text, _EITHER)
    point, comma = _matches(text, _POINT), _matches(text, _COMMA)
    shown = {mark for mark, has in ((".", point), (",", comma)) if (has & ~either).any()}
    if len(shown) == 1:
        decimal = Decimal(shown.pop(), True)
    thousands = either & (comma if decimal.mark == "." else point)
    if thousands.any() and (shown or not decimal.shown):
        row = int(thousands.argmax())
        raise InputError(
            f"{where(row)}: {text[row].as_py()!r} may have a decimal mark or a thousands mark. "
            f"Set {decimal.setting} to point or comma, and keep to one mark in the column."
        )
    whole = thousands | _matches(text, _GROUPED)
    no_points, no_commas = (pc.replace_substring(text, mark, "") for mark in ".,")
    text = pc.if_else(
        comma, pc.replace_substring(no_points, ",", "."), pc.if_else(point, no_commas, text)
    )
    return pc.if_else(whole, pc.replace_substring(no_points, ",", ""), text)


def parse_numbers(
    text: pa.Array, decimal: Decimal, where: Callable[[int], str], cure: str = ""
) -> Floats:
    """Numbers as any locale writes them, NaN where missing. `where(row)` places a bad value."""
    text = _without_missing(text)
    if decimal.mark == ".":
        try:
            return pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:
            pass
    padding = r"^[\s\pZ']+|[\s\pZ%]+$"
    clean = pc.replace_substring(pc.replace_substring_regex(text, padding, ""), "−", "-")
    clean = pc.replace_substring_regex(clean, r"[\pZ'’](\d{3})", r"\1")
    clean = _with_points(_without_missing(clean), decimal, where)
    bad = ~_matches(clean.fill_null("0"), _NUMBER)
    if bad.any():
        row = int(bad.argmax())
        raise InputError(f"{where(row)}: {text[row].as_py()!r} is not a number.{cure}")
    return pc.cast(clean, pa.float64()).to_numpy(zero_copy_only=False)
