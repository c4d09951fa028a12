"""The process behind `Algebra`: a JSON pair of LaTeX texts comes in on each line, and a finding goes out.

It cannot outlive its parent for long: it ends with its input, and a watchdog ends it when it is stuck.
"""

import contextlib
import faulthandler
import json
import resource
import sys
from typing import Any

_MAX_MEMORY = 2 * 1024**3
_NOISE = 1e-11  # relative, where a side is in decimals


def serve(patience: float) -> None:
    with contextlib.suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, _MAX_MEMORY))
    compare(r"\frac{x}{2} + 1", "x + 2")  # the first comparison is slow, and should not count against a deadline
    print("ready", flush=True)
    for line in sys.stdin:
        faulthandler.dump_traceback_later(patience, exit=True)
        print(json.dumps(compare(*json.loads(line))), flush=True)
        faulthandler.cancel_dump_traceback_later()


def compare(a: str, b: str) -> tuple[bool | None, str | None, str | None]:
    from math_verify import LatexExtractionConfig, parse, verify

    # Only LaTeX is looked for: otherwise, what does not parse is taken for the last number in it.
    first, second = (
        parse(f"${text}$", [LatexExtractionConfig()], fallback_mode="no_fallback", parsing_timeout=None)
        for text in (a, b)
    )
    if not (first and second):
        return None, None, None
    # math-verify is more lenient one way round than the other.
    equal = all(
        verify(gold, target, float_rounding=12, allow_set_relation_comp=True, timeout_seconds=None)
        for gold, target in ((first, second), (second, first))
    )
    return equal and not _differ(first[0], second[0]), _value(first), _value(second)


def _differ(a: Any, b: Any) -> bool:
    """Whether two expressions have different values somewhere. To math-verify, all tiny values are zero."""
    import sympy

    if not all(isinstance(each, sympy.Expr) and not each.is_Matrix for each in (a, b)):
        return False
    symbols = sorted(a.free_symbols | b.free_symbols, key=str)
    point = {symbol: sympy.Rational(2 * at + 11, 7) for at, symbol in enumerate(symbols)}
    a, b = (each.doit().subs(point) for each in (a, b))
    try:
        gap = abs((a - b).evalf(15, maxn=1000, strict=True))
    except sympy.PrecisionExhausted:  # it cannot be told from zero
        return False
    room = abs(a.evalf()) * _NOISE if a.has(sympy.Float) or b.has(sympy.Float) else 0
    return bool(gap.is_Float and gap > room)


def _value(parsed: list[Any]) -> str | None:
    if not parsed or not getattr(parsed[0], "is_number", False):
        return None
    value = parsed[0].doit().evalf(30)
    return str(value) if value.is_Float else None


if __name__ == "__main__":
    serve(float(sys.argv[1]))
