"""Scales, currencies and units: their names, and the factors between them."""

import re
from collections import Counter
from fractions import Fraction
from functools import lru_cache

from agent.notation.words import HAN_THOUSAND, MULTIPLES, chinese_integer

# Each row is a symbol, its size in earlier units, and its other names. A month has no fixed number of days, and a
# currency no fixed rate, so each of those is a dimension of its own.
_MONEY = """
    $: dollar; ¢ = 1/100 $: cent 美分; ¥; kr; USD: US$ us_dollar 美元 美金; EUR: € euro 欧元; GBP: £ 英镑;
    CNY: RMB CN¥ yuan renminbi 元 块 块钱 人民币 元人民币; JPY: JP¥ yen 日元 円; INR: ₹ rupee; CHF: swiss_franc 瑞郎;
    HKD: HK$ 港元 港币; CAD: C$ CA$ 加元; AUD: A$ AU$ 澳元; SGD: S$; NZD: NZ$; TWD: NT$ 新台币; BRL: R$; MXN: MX$;
    KRW: ₩ 韩元; RUB: ₽ 卢布; PLN: zł; SEK; NOK; DKK; CZK; HUF; ZAR; AED; SAR; ILS: ₪; THB: ฿; IDR; MYR; VND: ₫
"""
_MEASURES = """
    % = 1/100: percent pct per_cent percentage prozent 百分比; ‰ = 1/1000; pp = 1/100: percentage_point 个百分点 百分点;
    bp = 1/10000: bps basis_point 个基点 基点;
    m: meter metre 米; mm = 1/1000 m: millimeter millimetre 毫米; cm = 1/100 m: centimeter centimetre 厘米;
    km = 1000 m: kilometer kilometre 千米 公里; µm = 1/1000 mm: μm micron 微米; nm = 1/1000 µm: 纳米;
    in = 2.54 cm: inch inches 英寸; ft = 12 in: foot feet 英尺; yd = 3 ft: yard; mi = 1760 yd: mile 英里;
    ha = 10000 m²: hectare 公顷; acre = 4840 yd²: 英亩; 亩 = 1/15 ha;
    l = 1/1000 m³: L liter litre 升; ml = 1/1000 l: mL milliliter millilitre 毫升; gal = 231 in³: gallon 加仑;
    kg: kilogram kilo 千克 公斤; g = 1/1000 kg: gram 克; mg = 1/1000 g: milligram 毫克; ton = 1000 kg: tonne 吨;
    lb = 0.45359237 kg: lbs 磅; pound; oz = 1/16 lb: ounce 盎司; 斤 = 500 g;
    s: sec second 秒 秒钟; ms = 1/1000 s: millisecond 毫秒; µs = 1/1000 ms: μs microsecond 微秒;
    ns = 1/1000 µs: nanosecond; min = 60 s: minute 分钟; h = 60 min: hr hour 小时 个小时;
    day = 24 h: calendar_day business_day working_day workday 天 个工作日 工作日; week = 7 day: wk 周 星期 个星期;
    month: mo 个月; year = 12 month: yr 年 岁;
    mph = 1 mi/h; kph = 1 km/h: kmh; Hz = 1 /s: hertz; kHz = 1000 Hz; MHz = 1000 kHz; GHz = 1000 MHz; rpm = 1 /min;
    N = 1 kg·m/s²: newton 牛顿; kN = 1000 N: 千牛; J = 1 N·m: joule Nm 焦耳; kJ = 1000 J: 千焦; MJ = 1000 kJ;
    cal = 4.184 J; kcal = 1000 cal: 千卡; W = 1 J/s: watt 瓦; mW = 1/1000 W;
    kW = 1000 W: kilowatt 千瓦; MW = 1000 kW: megawatt 兆瓦; GW = 1000 MW; Wh = 1 W·h; kWh = 1000 Wh: 千瓦时 度电;
    MWh = 1000 kWh; GWh = 1000 MWh; Pa = 1 N/m²: pascal 帕; kPa = 1000 Pa: 千帕; MPa = 1000 kPa: 兆帕; GPa = 1000 MPa;
    bar = 100 kPa; psi = 6894.757293 Pa; A: amp ampere 安培; mA = 1/1000 A: 毫安; Ah = 1 A·h;
    mAh = 1 mA·h: 毫安时; V = 1 W/A: volt 伏 伏特; mV = 1/1000 V; kV = 1000 V; Ω = 1 V/A: ohm 欧姆; kΩ = 1000 Ω;
    MΩ = 1000 kΩ; byte: 字节; bit = 1/8 byte; KB = 1000 byte: kB kilobyte; MB = 1000 KB: megabyte;
    GB = 1000 MB: gigabyte; TB = 1000 GB: terabyte; PB = 1000 TB; KiB = 1024 byte; MiB = 1024 KiB; GiB = 1024 MiB;
    TiB = 1024 GiB; Mb = 1000000 bit: Mbit megabit; Gb = 1000 Mb: Gbit gigabit; kbps = 1000 bit/s: Kbps;
    Mbps = 1 Mb/s; Gbps = 1 Gb/s; °: degree deg 度; °C: ℃ celsius degree_celsius degrees_celsius 摄氏度;
    °F: ℉ fahrenheit degree_fahrenheit degrees_fahrenheit 华氏度; rad: radian 弧度
"""
# Signs and words that stand for any of several units.
_FITS = {
    "$": {"USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "BRL"},
    "¥": {"CNY", "JPY"},
    "kr": {"SEK", "NOK", "DKK"},
    "pound": {"lb", "GBP"},
    "°": {"°C", "°F"},
}


def _rows(table: str) -> list[tuple[str, str, list[str]]]:
    rows = (row.strip().partition(":") for row in table.split(";"))
    return [(*head.partition(" = ")[::2], names.split()) for head, _, names in rows]


_ROWS = _rows(f"{_MONEY};{_MEASURES}")
_SIZES = {symbol: size for symbol, size, _ in _ROWS}
_SYMBOLS = {name.replace("_", " "): symbol for symbol, _, names in _ROWS for name in (symbol, *names)}
_CASELESS = {name.lower(): symbol for name, symbol in reversed(_SYMBOLS.items()) if len(name) > 2}
_CASELESS |= {"hr": "h", "yr": "year", "kg": "kg", "km": "km"}
CURRENCIES = frozenset(symbol for symbol, _, _ in _rows(_MONEY))
SHARES = frozenset({"%", "‰", "pp", "bp"})
CLASSIFIERS = "个只本张条件位名人次种辆支根头匹棵朵颗粒瓶杯盒袋箱台架间双对套份页层步道场枚片把项组家笔倍"


def _any_of(names: list[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


# The signs and codes of currencies, which may stand before a number.
CURRENCY = _any_of(
    [name for name, symbol in _SYMBOLS.items() if symbol in CURRENCIES - {"¢"} and not name.islower() and name < "一"]
)
_SIGNS = _any_of([name for name in _SYMBOLS if not re.fullmatch("[A-Za-zµμΩ ]+", name)])
_PHRASES = _any_of([name for name in _SYMBOLS if " " in name])
_UNIT = re.compile(
    r"(?P<area>square |sq\.? ?|平方)?(?P<volume>cubic |立方)?"
    rf"(?P<name>(?i:{_PHRASES})s?\b|° [CF]\b|{_SIGNS}|[A-Za-zµμΩ]{{1,12}}(?![A-Za-z]|['’][a-z]))"
    r"(?:\^(?P<power>[23])(?!\d)| (?P<raised>squared|cubed)\b)?"
)
_PER = re.compile(r" ?/ ?| per | an (?=hour)|每")
_POWERS = {"": 1, "²": 2, "³": 3}
_FACTOR = re.compile(r"(/?)([^/·²³]+)([²³]?)")

_SCALES = {name: size for name, size in MULTIPLES.items() if size >= 1000} | {"lakh": 10**5, "crore": 10**7}
_SCALES |= dict.fromkeys(("k", "tsd"), 10**3) | dict.fromkeys(("t", "tn"), 10**12)
_SCALES |= dict.fromkeys(("m", "mm", "mn", "mln", "mio", "millionen"), 10**6)
_SCALES |= dict.fromkeys(("b", "bn", "mrd", "milliard", "milliarde", "milliarden"), 10**9)
_SCALE = re.compile(
    rf"(?P<word>(?ai:{_any_of([name for name in _SCALES if len(name) > 1 and name != 'mm'])}))s?(?![A-Za-z])"
    r"(?:(?<=Mio|Mrd|Tsd)\.(?= ?(?:€|[A-Z]{3}|Euro)))?"
    rf"|(?P<letter>MM|mm|[kKmMbBT])(?:(?![A-Za-z\dΩ]|-[A-Za-z])|(?={CURRENCY}))"
    rf"|[多余]?(?P<han>[十百千]?万亿?|[十百千]?亿|{HAN_THOUSAND})"
)
_LABEL_WORD = re.compile(r"['’]?000s?|[A-Za-zµμΩ]+|\S")


def symbol_of(name: str) -> str | None:
    """Letter case matters in a short symbol (mW is not MW), and not in a word."""
    word = name.lower()
    return _SYMBOLS.get(name) or _CASELESS.get(word) or _CASELESS.get(word.removesuffix("s"))


def read_scale(text: str, start: int, *, money: bool) -> tuple[int, int] | None:
    """The scale that is named here, and its end. Some letters are scales only of money: 5m is a length."""
    if not (match := _SCALE.match(text, start)):
        return None
    if match["han"]:
        return chinese_integer("一" + match["han"]), match.end()
    apart = text[start - 1 : start] == " "
    if not money and match["letter"] in ("m", "mm", "b", "T", *(("K", "B") if apart else ())):
        return None
    return _SCALES[(match["word"] or match["letter"]).lower()], match.end()


def read_unit(text: str, start: int) -> tuple[str, int] | None:
    """The unit that is named here, and its end. A price or an amount "a month" is still a price or an amount."""
    if not (found := _simple_unit(text, start)):
        return None
    unit, end = found
    is_physical = unit not in CURRENCIES | SHARES and conversion(unit, "s") is None
    if is_physical and (per := _PER.match(text, end)) and (below := _simple_unit(text, per.end())):
        is_period = below[0] in ("day", "week", "month", "year")
        return found if is_period or below[0] in CURRENCIES else (f"{unit}/{below[0]}", below[1])
    return found


def unit_named(text: str) -> tuple[Fraction, str]:
    """The scale and the unit that a label names, such as "USD millions" or "万元"."""
    units: list[str] = []
    scales: dict[bool, int] = {}  # by whether it is one only of money
    done = 0
    for word in _LABEL_WORD.finditer(text):
        if word.start() < done or (word[0] in ("in", "A") and word[0] != text.strip()):
            continue
        if "000" in word[0] and not text[word.start() - 1 : word.start()].isdecimal():
            scales[False] = 1000
        elif scale := read_scale(text, word.start(), money=False):
            scales[False], done = scale
        else:
            if scale := read_scale(text, word.start(), money=True):
                scales[True] = scale[0]
            if unit := read_unit(text, word.start()):
                units.append(unit[0])
                done = unit[1]
    if money := [unit for unit in units if unit in CURRENCIES]:
        return Fraction(scales.get(False) or scales.get(True, 1)), max(money, key=lambda unit: unit not in _FITS)
    return Fraction(scales.get(False, 1)), units[0] if units else ""


def conversion(source: str, target: str) -> Fraction | None:
    """What to multiply by. None where the two measure different things. No unit at all is a ratio: 1 is 100%."""
    if source == target or target in _FITS.get(source, ()) or source in _FITS.get(target, ()):
        return Fraction(1)
    (size, dimension), (other_size, other) = _measure(source), _measure(target)
    if dimension == other:
        return size / other_size
    if "pound" in (source, target):
        return conversion(*("lb" if unit == "pound" else unit for unit in (source, target)))
    if "¢" in (source, target) and {source, target} & {"EUR", *_FITS["$"]}:
        return Fraction(1, 100) if source == "¢" else Fraction(100)
    return None


def units_like(unit: str) -> list[str]:
    """The named units that this one converts into."""
    return [other for other in _SIZES if conversion(unit, other) is not None]


def size_of(unit: str) -> Fraction:
    """In the base units of its dimension: metres, kilograms, seconds."""
    return _measure(unit)[0]


def _simple_unit(text: str, start: int) -> tuple[str, int] | None:
    match = _UNIT.match(text, start)
    if not match or not (symbol := symbol_of(match["name"].replace("° ", "°"))):
        return None
    power = match["power"] or match["raised"]
    raised = "²" if match["area"] or power in ("2", "squared") else "³" if match["volume"] or power else ""
    return (symbol, match.end("name")) if symbol in CURRENCIES | SHARES else (symbol + raised, match.end())


@lru_cache(maxsize=1024)
def _measure(unit: str) -> tuple[Fraction, frozenset[tuple[str, int]]]:
    """The size and the dimension of a unit in symbols, such as "km/h" or "m²"."""
    size, powers = Fraction(1), Counter[str]()
    for divides, symbol, raised in _FACTOR.findall(unit):
        power = _POWERS[raised] * (-1 if divides else 1)
        if definition := _SIZES.get(symbol):
            count, _, smaller = definition.partition(" ")
            inner, dimension = _measure(smaller)
            size *= (Fraction(count) * inner) ** power
            powers.update({base: times * power for base, times in dimension})
        else:
            powers[symbol] += power
    return size, frozenset((base, power) for base, power in powers.items() if power)
