"""How a table writes its values: decimal commas, currency signs, days before months, codes that look like numbers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from agent.language import Phrase
from agent.materials.tables.loading import MINUS, MISSING, PLACEHOLDERS, Code, Column, Loading, clip
from agent.notation.digits import UNSIGNED
from agent.notation.units import CURRENCY

UNCLEAR_NUMBER = Phrase(
    'in "{column}", {written} was read as {value}. If that is wrong, say so, or send the file as .xlsx.',
    "“{column}”列中的 {written} 按 {value} 读取。如有误，请告诉我，或改发 .xlsx 文件。",
)
DAY_FIRST = Phrase(
    'in "{column}", {written} was read with the day first. If that is wrong, say so.',
    "“{column}”列中的 {written} 按“日/月”顺序读取。如有误，请告诉我。",
)
MONTH_FIRST = Phrase(
    'in "{column}", {written} was read with the month first. If that is wrong, say so.',
    "“{column}”列中的 {written} 按“月/日”顺序读取。如有误，请告诉我。",
)

_SPACE = " \xa0\u202f"
_UNIT = rf"{CURRENCY}|[￥元%]|kr|zł"
_ORNAMENT = rf"[{_SPACE}]*(?:{_UNIT})[{_SPACE}]*|^[({MINUS}]|\)$"
_NUMBER = {mark: rf"[-+]?(?:{unsigned})(?:[eE][-+]?\d+)?" for mark, unsigned in UNSIGNED.items()}
_DATE = r"(?:\d\d?[./-]\d\d?[./-]\d{4}|\d\d?/\d\d?/\d\d|\d\d[.-]\d\d[.-]\d\d)(?:[ T,]+\d\d?:\d\d.*)?"
_OTHER_MARK = {".": ",", ",": "."}

Name = str | int


@dataclass(frozen=True, slots=True)
class _Figures:
    written: Column  # each value once
    decimals: str  # the marks that could be its decimal point
    plain: bool  # pandas reads it, once it is told the marks


def read_notation(columns: Mapping[Name, Column], loading: Loading, *, continental: bool, typed: bool = False) -> None:
    """Sets the options for these columns of texts. Where cells are `typed`, some may be numbers already."""
    distinct = {name: cells.drop_duplicates() for name, cells in columns.items()}
    values = {name: cells[~cells.isin(MISSING + PLACEHOLDERS)] for name, cells in distinct.items()}
    values = {name: cells for name, cells in values.items() if len(cells)}
    codes = [name for name, cells in values.items() if _is_code(cells)]
    numbers = {name: found for name, cells in values.items() if name not in codes and (found := _figures(cells))}
    decimal = _decimal_mark(numbers, loading, continental=continental)
    _read_numbers(numbers, decimal, loading, typed=typed)

    texts = {name: cells for name, cells in values.items() if name not in numbers}
    _read_dates(texts, loading, continental=continental or decimal == ",")
    if "thousands" in loading.options:  # or 1.2.3 would become 123
        codes += [name for name, cells in texts.items() if name not in codes and _all(cells, r"[\d.,]+")]
    if codes:
        loading.options["dtype"] = dict.fromkeys(codes, Code("str"))
    _read_blanks(distinct, numbers, texts, loading)
    for name, cells in texts.items():
        is_number = cells.head(1000).str.fullmatch("|".join(_NUMBER.values()))
        if name not in codes and is_number.mean() > 0.6 and len(odd := cells[~cells.str.fullmatch(_NUMBER[decimal])]):
            example = clip(odd.iloc[0], 30)
            loading.remarks.append(f"{name!r} mixes numbers with text such as {example!r}. Look at those rows first.")


def _all(cells: Column, pattern: str) -> bool:
    return bool(cells.head(20).str.fullmatch(pattern).all() and cells.str.fullmatch(pattern).all())


def _is_code(cells: Column) -> bool:
    """A postcode or an account, which would lose its zeros or its last digits."""
    return _all(cells, r"\d+") and bool(cells.str.fullmatch(r"0\d\d+|\d{19,}").any())


def _figures(cells: Column) -> _Figures | None:
    if not cells.head(20).str.contains(r"\d").all():
        return None
    bare = cells.str.replace(_ORNAMENT, "", regex=True)
    decimals = "".join(mark for mark, number in _NUMBER.items() if _all(bare, number))
    plain = not cells.str.contains(r"[^\d.,eE+-]").any()
    if not decimals or (not plain and cells.str.extract(f"({_UNIT})")[0].nunique() > 1):  # dollars and euros do not add
        return None
    return _Figures(cells, decimals, plain)


def _decimal_mark(numbers: Mapping[Name, _Figures], loading: Loading, *, continental: bool) -> str:
    """1.234 alone could be either, so the other columns decide, and failing them the separator."""
    if certain := {figures.decimals for figures in numbers.values()} & {".", ","}:
        return max(certain)
    decimal = "," if continental else "."
    for name, figures in numbers.items():
        marked = figures.written[figures.written.str.contains(r"[.,]" if continental else ",")]
        if len(marked) and (continental or "sep" in loading.options):
            value = re.sub(rf"[^\d{decimal}-]", "", written := marked.iloc[0]).replace(",", ".")
            loading.doubts.append(UNCLEAR_NUMBER(loading.language, column=clip(name, 40), written=written, value=value))
            break
    return decimal


def _read_numbers(numbers: Mapping[Name, _Figures], decimal: str, loading: Loading, *, typed: bool) -> None:
    converted: dict[str, list[Name]] = {}
    for name, figures in numbers.items():
        own = decimal if decimal in figures.decimals else figures.decimals
        marks = {mark for mark in ".," if figures.written.str.contains(mark, regex=False).any()}
        if not figures.plain or own != decimal:
            converted.setdefault(own, []).append(name)
            if len(units := figures.written.head(50).str.extract(f"({_UNIT})")[0].dropna()):
                loading.remarks.append(f"{name!r} is in {units.iloc[0]}.")
            continue
        if decimal == "," and marks:
            loading.options["decimal"] = ","
        if _OTHER_MARK[decimal] in marks:
            loading.options["thousands"] = _OTHER_MARK[decimal]
    converters = []
    for mark, names in converted.items():
        written = [numbers[name].written for name in names]
        signs = "".join(
            sign for sign in ("(", MINUS) if any(cells.str.contains(f"[{sign}]").any() for cells in written)
        )
        converters.append(f"dict.fromkeys({names!r}, {_converter(mark, signs, typed=typed)})")
    if converters:
        loading.options["converters"] = Code(" | ".join(converters))


def _converter(decimal: str, minus_signs: str, *, typed: bool) -> str:
    signed = "s" + "".join(f".replace({sign!r}, '-')" for sign in minus_signs)
    digits = f"re.sub(r'[^\\d{decimal}-]', '', {signed})" + (".replace(',', '.')" if decimal == "," else "")
    return f"lambda s: float({digits}.rstrip('-.') or 'nan')" + (" if type(s) is str else s" if typed else "")


def _read_dates(texts: Mapping[Name, Column], loading: Loading, *, continental: bool) -> None:
    dates = {name: cells for name, cells in texts.items() if _all(cells, _DATE)}
    day_leads = [name for name, cells in dates.items() if cells.str.match(r"(?:1[3-9]|[23]\d)\D").any()]
    month_leads = [name for name, cells in dates.items() if cells.str.match(r"\d+\D(?:1[3-9]|[23]\d)\D").any()]
    unclear = [name for name in dates if name not in day_leads + month_leads]
    day_first = bool(day_leads)
    if unclear and bool(day_leads) == bool(month_leads):
        written = dates[unclear[0]].iloc[-1]
        day_first = continental or "." in written[:3]
        doubt = DAY_FIRST if day_first else MONTH_FIRST
        loading.doubts.append(doubt(loading.language, column=clip(unclear[0], 40), written=clip(written, 20)))
    if mixed := [name for name in day_leads if name in month_leads]:
        loading.remarks.append(f"{mixed[0]!r} has dates both with the day first and with the month first.")
    if parsed := [name for name in day_leads + (unclear if day_first else []) if name not in mixed]:
        loading.options |= {"parse_dates": parsed, "dayfirst": True}


def _read_blanks(
    distinct: Mapping[Name, Column], numbers: Mapping[Name, _Figures], texts: Mapping[Name, Column], loading: Loading
) -> None:
    """A dash among numbers is a blank. "NA" among EU and APAC is none, though pandas thinks so."""
    used = {name: set(cells[cells.isin(MISSING + PLACEHOLDERS)]) for name, cells in distinct.items()}
    blanks = {word for name in numbers for word in used[name]}
    is_place = any(
        "NA" in used[name] and cells.str.fullmatch("[A-Z]{2,5}").mean() > 0.7 for name, cells in texts.items()
    )
    if is_place and "NA" not in blanks:
        loading.options["keep_default_na"] = False
        loading.options["na_values"] = sorted((blanks | {""} | set().union(*used.values()) & set(MISSING)) - {"NA"})
    elif unknown := blanks - set(MISSING):
        loading.options["na_values"] = sorted(unknown)
