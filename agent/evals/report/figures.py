"""Numbers and names, written the same way in the message, the chart and the page."""

from string import ascii_uppercase

from agent.evals.statistics import Interval
from agent.evals.summary import ArmSummary
from agent.evals.types import Arm, Run
from agent.types import Usage

_LONGEST_NAME = 80
_LONGEST_GIST = 300


def letter(run: Run, arm: Arm) -> str:
    """What stands for an arm where its name does not fit: A to Z, then A1 to Z1."""
    lap, place = divmod(run.arms.index(arm), len(ascii_uppercase))
    return f"{ascii_uppercase[place]}{lap or ''}"


def one_line(name: str, longest: int = _LONGEST_NAME) -> str:
    """A name from a dataset or a setting, without line breaks, terminal escapes or lone surrogates."""
    line = " ".join("".join(character if character.isprintable() else " " for character in name).split())
    return line if len(line) <= longest else f"{line[: longest - 3]}..."


def gist(question: str) -> str:
    """Its beginning; or the paragraph that asks, since many questions may share the passage that they come after."""
    paragraphs = reversed(question.split("\n\n")) if len(question) > _LONGEST_GIST else ()
    return next((text for text in paragraphs if text.rstrip().endswith(("?", "？"))), question)[:_LONGEST_GIST]


def arm_name(arm: Arm | ArmSummary) -> str:
    return one_line(" · ".join(filter(None, (arm.strategy, arm.model, arm.instructions))))


def short_name(run: Run, arm: Arm) -> str:
    """Only the parts of its name that tell it from the run's other arms."""
    parts = [
        name for name in ("strategy", "model", "instructions") if len({getattr(one, name) for one in run.arms}) > 1
    ]
    return one_line(" · ".join(filter(None, (getattr(arm, name) for name in parts))) or arm.strategy)


def tokens(usage: Usage) -> str:
    """Marked where a server gave no counts."""
    return "~" * usage.estimated + count(usage.tokens)


def percent(share: float, decimals: int = 1) -> str:
    """Only a perfect score reads 100%, and only a blank one 0%."""
    step = 10 ** -(decimals + 2)
    if 0 < share < 1:
        share = min(max(share, step), 1 - step)
    return f"{share:.{decimals}%}"


def span(interval: Interval) -> str:
    return f"{interval.low * 100:.1f}-{interval.high:.1%}"


def points(difference: float) -> str:
    """The size of a difference in percentage points, which reads 0.0 only when there is none."""
    size = abs(difference) * 100
    return f"{size:.1g}" if 0 < size < 0.1 else f"{size:.1f}"


def p_value(value: float) -> str:
    decimals = 3 if value < 0.1 else 2
    return "p < 0.001" if value < 0.001 else f"p = {value:.{decimals}f}"


def count(value: float) -> str:
    for unit, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if value >= unit * 0.9995:
            return f"{value / unit:.3g}{suffix}"
    return f"{value:.3g}"


def duration(seconds: float) -> str:
    decimals = 2 if seconds < 1 else 1 if seconds < 100 else 0
    return f"{seconds:.{decimals}f}s"
