from datetime import datetime

import numpy as np
import pyarrow as pa
import pytest

from tilscape.base.errors import InputError
from tilscape.io.dates import orders_shown, parse_date
from tilscape.io.values import Decimal, label_key, parse_numbers, table_decimal


def numbers(*texts, decimal=None):
    return parse_numbers(pa.array(texts), decimal or Decimal(), lambda row: f"row {row}").tolist()


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,5", 1.5),
        (" 2.25 ", 2.25),
        ("0,125", 0.125),
        ("1.234,5", 1234.5),
        ("1,234.5", 1234.5),
        ("1,234,567", 1234567),
        ("1\u00a0234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("−3", -3),
        ("+3", 3),
        ("1,5E-03", 0.0015),
        ("97,57 %", 97.57),
    ],
)
@pytest.mark.parametrize("mark", ".,")
def test_a_number_that_shows_its_own_form(text, value, mark):
    assert numbers(text, decimal=Decimal(mark)) == [value]


def test_missing_numbers_are_nan():
    assert np.isnan(numbers("", "#N/A", "NA", " ", ".", "-")).all()


def test_three_digits_after_a_mark_need_evidence():
    assert numbers("1,234", "2,5") == [1.234, 2.5]
    assert numbers("1,234", "2.5") == [1234, 2.5]
    assert numbers("1.234", "7", decimal=Decimal(",", shown=True)) == [1234, 7]
    assert numbers("1.234", "7") == [1.234, 7]
    for text, mark in (("1,234", "."), ("1.234", ",")):
        with pytest.raises(InputError, match=r"row 1: .*decimal mark or a thousands mark"):
            numbers("7", text, decimal=Decimal(mark))


@pytest.mark.parametrize("text", ["12 months", ">90", "1,2,3", "1.2.3", "12 34", "0x1F"])
def test_anything_else_is_refused_with_its_place(text):
    with pytest.raises(InputError, match=r"row 1: .* is not a number"):
        numbers("1", text)


def test_a_table_shows_its_decimal_mark():
    assert table_decimal(["a", "1,234", "0,5"], "\t")[:2] == (",", True)
    assert table_decimal(["1,234"], "\t")[:2] == (".", False)
    assert table_decimal(["12"], ";")[:2] == (",", False)


def test_labels_survive_being_saved_again():
    assert [label_key(x) for x in ("1.0", "TRUE", "010", "3.10")] == ["1", "true", "010", "3.10"]


@pytest.mark.parametrize(
    "text",
    ["2014-07-16", "2014/07/16 10:30", "20140716", "16.07.2014", "16-Jul-14", "July 16, 2014"],
)
def test_forms_of_one_date(text):
    assert parse_date(text, "day_first") == datetime(2014, 7, 16)


def test_dates_show_their_order_only_past_the_twelfth():
    assert orders_shown(["01/02/2020"]) == set()
    assert orders_shown(["01/02/2020", "7/16/14"]) == {"month_first"}
    assert parse_date("31/02/2020", "day_first") is None
