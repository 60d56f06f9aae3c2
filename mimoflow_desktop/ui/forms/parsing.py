"""Parses numbers, dates and JSON as people type them, and raises Refused with a message for the field."""

import datetime
import math
import re
import unicodedata
from contextlib import suppress

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, parse_json

SCALES = {"": 1, "k": 1e3, "m": 1e6, "万": 1e4, "亿": 1e8}
NUMBER = re.compile(r"([-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d*)?(?:e[-+]?\d+)?)([km万亿]?)")


def _normalised(text: str) -> str:
    """In lower case, without spaces or the full-width forms of a Chinese keyboard."""
    return "".join(unicodedata.normalize("NFKC", text).lower().replace("。", ".").split())


def read_number(text: str) -> float:
    """Takes `1,000`, `2.5k` and `３`. `1,5` is refused, since it could mean two things."""
    if found := NUMBER.fullmatch(_normalised(text)):
        digits, scale = found[1].replace(",", ""), SCALES[found[2]]
        with suppress(ValueError):
            if scale == 1 and digits.lstrip("+-").isdecimal():
                return int(digits)  # exactly, however long
            if math.isfinite(number := float(digits) * scale):
                return int(number) if number.is_integer() else number
    raise Refused(tr("Enter a number, such as 12 or 0.5."))


def read_dollars(text: str) -> float:
    """Takes `$5`, `5 USD` and `5美元`, and refuses `2m`, which is a count of tokens."""
    amount = re.sub(r"us\$|\$|usd|dollars?|美元|美金", "", _normalised(text))
    with suppress(Refused):
        if amount[-1:].isdigit() and (number := read_number(amount)) >= 0:
            return number
    raise Refused(tr("Enter an amount in US dollars, such as $5."))


def read_tokens(text: str) -> int:
    with suppress(Refused):
        if (number := read_number(re.sub(r"tokens?$", "", _normalised(text)))) >= 1:
            return round(number)
    raise Refused(tr("Enter a number of tokens, such as 500k or 2M."))


def read_date(text: str) -> str:
    try:
        year, month, day = re.split(r"[-/.年月]", _normalised(text).removesuffix("日"))
        return datetime.date(int(year) if len(year) == 4 else 0, int(month), int(day)).isoformat()
    except (ValueError, OverflowError):
        raise Refused(tr("Enter a date as year-month-day, such as 2027-01-31.")) from None


def read_json(text: str) -> Json:
    try:
        return parse_json(text)
    except ValueError as error:
        raise Refused(tr("This is not JSON: {reason}", reason=error)) from None
