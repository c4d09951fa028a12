"""The grammar of a number in digits, by its decimal mark. Tables match whole columns against the same patterns."""

import re
from fractions import Fraction

from agent.notation.figure import Number

GROUPING = " \xa0\u202f\u2009'’"  # these part thousands under either mark
_GROUPED = rf"[1-9]\d{{0,2}}(?:[{GROUPING}]\d{{3}})+"
UNSIGNED = {
    ".": rf"(?:[1-9]\d{{0,2}}(?:,\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}|{_GROUPED}|\d+)(?:\.\d*)?|\.\d+",
    ",": rf"(?:[1-9]\d{{0,2}}(?:\.\d{{3}})+|{_GROUPED}|\d+)(?:,\d+)?",
}
MAX_DIGITS = 2000  # Python refuses to convert many more
_PATTERNS = {mark: re.compile(pattern) for mark, pattern in UNSIGNED.items()}
_NO_DIGIT = re.compile(r"\D")


def read_digits(written: str) -> tuple[Number, ...]:
    """Every reading of an unsigned numeral, the one with a decimal point first."""
    if len(written) > MAX_DIGITS:
        return ()
    if written.isdecimal():
        return (Number(Fraction(int(written)), Fraction(1)),)
    if "." not in written and "," not in written:
        return (_read(written, ""),) if _PATTERNS["."].fullmatch(written) else ()
    return tuple(_read(written, mark) for mark, pattern in _PATTERNS.items() if pattern.fullmatch(written))


def _read(written: str, mark: str) -> Number:
    power = 10 ** len(written.partition(mark or ".")[2])
    return Number(Fraction(int(_NO_DIGIT.sub("", written)), power), Fraction(1, power), mark)
