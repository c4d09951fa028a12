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


def serve(patience: float) -> None:
    with contextlib.suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, _MAX_MEMORY))
    compare(r"\frac{x}{2} + 1", "x + 2")  # the first comparison is slow, and should not count against a deadline
    print("ready", flush=True)
    for line in sys.stdin:
        faulthandler.dump_traceback_later(patience, exit=True)
        print(json.dumps(compare(*json.loads(line))), flush=True)
        faulthandler.cancel_dump_traceback_later()


def compare(a: str, b: str) -> tuple[bool, str | None, str | None]:
    from math_verify import LatexExtractionConfig, parse, verify

    # Only LaTeX is looked for: otherwise, what does not parse is taken for the last number in it.
    first, second = (
        parse(f"${text}$", [LatexExtractionConfig()], fallback_mode="no_fallback", parsing_timeout=None)
        for text in (a, b)
    )
    # math-verify is more lenient one way round than the other.
    equal = all(
        verify(gold, target, float_rounding=12, allow_set_relation_comp=True, timeout_seconds=None)
        for gold, target in ((first, second), (second, first))
    )
    return equal, _value(first), _value(second)


def _value(parsed: list[Any]) -> str | None:
    if not parsed or not getattr(parsed[0], "is_number", False):
        return None
    value = parsed[0].doit().evalf(30)
    return str(value) if value.is_Float else None


if __name__ == "__main__":
    serve(float(sys.argv[1]))
