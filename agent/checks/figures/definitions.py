"""Numbers that are fixed by definition, and so are no assumption: 60 minutes to an hour, 2.54 cm to an inch."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction

from agent.checks.figures.agreement import rounds_to
from agent.checks.figures.expressions import Operation, is_total, operands_of, parts_of
from agent.checks.figures.figure import Figure
from agent.checks.figures.sums import Meaning, Sum

# Each is a definition only where its subject comes up: the 12 of "12 seats" is not the 12 months of a year.
_SUBJECTS = {
    "0 100 1000 1000000 1000000000": "",
    "2": r"double|twice|both ways|round.trip|each way|perimeter|circumference|diameter|π|往返|周长|直径|两倍|翻倍",
    "10000 100000000": r"[万亿]|basis point|bps|hectare|公顷",
    "60 3600": r"minute|second|\bmins?\b|/[sh]\b|[分秒]",
    "24 1440 86400": r"\bdays?\b|daily|[天日]",
    "7 168": r"week|周|星期",
    "12": r"year|annu|/yr|dozen|inch|年|英寸",
    "52 365 366 365.25 8760": r"year|annu|/yr|\bdays\b|[年天]",
    "4": r"quarter|square|sphere|季|正方形",
    "3": r"quarter|yard|sphere|cone|季",
    "8 1024 1048576 1073741824": r"byte|\bbits?\b|\b[kmgt]i?b\b|bps|字节",
    "3.6": r"km/h|kwh|m/s",
    "2.54 25.4 0.3048 30.48 0.9144": r"inch|\bin\b\W\W|f[eo]{2}t|\bft\b|yard|英[寸尺]",
    "1.609344 1609.344 5280 1760": r"mile|\bmi\b|mph|英里",
    "0.45359237 453.59237 28.349523 16": r"pound|\blbs?\b|ounce|\boz\b|磅|盎司",
    "3.785411784": r"gallon|\bgal\b|加仑",
    "32 1.8 9 5 5/9": r"°f|℉|fahrenheit|华氏",
    "273.15": r"kelvin|\d k\b|开尔文",
    "180 360": r"°|degree|angle|radian|[度角]",
    "3.14159265358979": r"π|\bpi\b|circ|radius|diameter|[圆径]",
}
_DEFINITIONS = [([Fraction(each) for each in values.split()], re.compile(words)) for values, words in _SUBJECTS.items()]
_TOO_COMMON = (3, 4, 5, 8, 9, 16)  # without its subject, such a number is more likely a guess: 8 hours a day
_ALL = [Fraction(1), *(value for values, _ in _DEFINITIONS for value in values if value not in _TOO_COMMON)]
_CONVERTS = re.compile(r"\bby\b|[=×*/]|equal|there are|\bin an?\b|\bper\b|\bha(?:s|ve)\b|[有等乘除]", re.IGNORECASE)
_ONE_IN_FORMULA = re.compile(r"\( ?1 ?[-+/]|[-+] ?1(?![\d.,])")
_OPERATES = re.compile(r"(?:\b(?:add|subtract)(?:ing)?|\b(?:divid|multipl)[\w ]{1,30} by|[加减乘除][上去以]?) ?$", re.I)
_NO_NOUN = re.compile(r"\W*$|[,，]| (?:from|to|and)\b")
_LISTED = re.compile(r" ?(?:numbers|values|data points|个数)")
_EQUATES = re.compile(r" ?(?:[=≈是有]|equal|is |has |约?等于)")


def is_definition(value: Fraction | float) -> bool:
    """Whether a constant is fixed by definition, whatever the subject. It may be rounded, as 1.609 is."""
    number = Decimal(f"{float(value):.15g}")
    if not number.is_finite():
        return False
    step = Fraction(10) ** min(0, int(number.as_tuple().exponent))
    return _is_among(Figure("", 0, 0, Fraction(number), step=step), _ALL)


class Definitions:
    """The figures of one reply that need no source, by its subject and by the part that each plays in its sums."""

    def __init__(self, text: str, sums: Iterable[Sum], asked: Sequence[Figure]) -> None:
        self._text = text.lower()
        self._subjects: dict[re.Pattern[str], bool] = {}
        self._operands: set[Figure] = set()
        self._constants: set[Figure] = set()
        self._results: set[Figure] = set()
        listed = Counter(value.kind for value in asked if value.is_number)
        self._lengths = {Fraction(each) for count in listed.values() for each in (count, listed.total()) if each > 2}
        counts = set(self._lengths)
        divisors = []
        for found in sums:
            if found.meaning is not Meaning.POSSIBLE:
                self._results.add(found.result)
            for part in parts_of(found.expression):
                if isinstance(part, Operation):
                    self._note(part)
                    if part.sign == "/" and isinstance(divisor := part.arguments[1], Figure):
                        divisors.append(divisor)
                        if is_total(part.arguments[0]):  # the 3 of (a + b + c) / 3 counts its terms
                            counts.add(Fraction(len(operands_of(part.arguments[0]))))
        self._constants.update(each for each in divisors if each.value in counts and not each.unit)

    def __contains__(self, figure: Figure) -> bool:
        if figure in self._constants or self._tells_of_the_working(figure):
            return True
        if not figure.is_number or figure.is_money or figure.noun or (figure.is_share and figure.amount != 100):
            return False
        if figure in self._operands:  # "100 km × 2" takes a distance from somewhere, and "× 100" does not
            is_measure = figure.unit and "/" not in figure.unit and not figure.is_share
            if is_measure and (figure.digits == "1" or figure.amount in (2, *_TOO_COMMON)):
                return False
        elif figure.amount == figure.scale:  # "1 mile is 1.609 km"
            if not figure.unit and _ONE_IN_FORMULA.search(figure.label):
                return True
            after = figure.label.partition(figure.text)[2]
            return bool(figure.unit or figure.scale > 1) and bool(_EQUATES.match(after))
        elif figure.amount <= 2 or figure in self._results or not _CONVERTS.search(figure.label):
            return False
        return any(_is_among(figure, values) and self._comes_up(subject) for values, subject in _DEFINITIONS)

    def _tells_of_the_working(self, figure: Figure) -> bool:
        """As in "there are 8 values", or "subtract 1" before the sum that does so."""
        if figure.unit or figure in self._results:
            return False
        before, _, after = figure.label.rpartition(figure.text)
        if figure.value in self._lengths and _LISTED.match(after):
            return True
        is_constant = any(figure.value == constant.value for constant in self._constants)
        return is_constant and bool(_OPERATES.search(before) and _NO_NOUN.match(after))

    def _note(self, part: Operation) -> None:
        for position, argument in enumerate(part.arguments):
            if isinstance(argument, Figure):
                self._operands.add(argument)
                is_one = argument.value == 1 and part.sign != "×"
                if not argument.unit and (is_one or (argument.value == 2 and position and part.sign in "/^")):
                    self._constants.add(argument)

    def _comes_up(self, subject: re.Pattern[str]) -> bool:
        if subject not in self._subjects:
            self._subjects[subject] = bool(subject.search(self._text))
        return self._subjects[subject]


def _is_among(figure: Figure, definitions: list[Fraction]) -> bool:
    if figure.amount in definitions:
        return True
    inexact = (value for value in definitions if value.denominator > 4)
    is_precise = figure.step < 1 and len(figure.digits) > 2
    return is_precise and any(rounds_to(value, figure) or rounds_to(1 / value, figure) for value in inexact)
