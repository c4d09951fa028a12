"""What shapes a run's results. It is recorded at the start, and a run goes on only while it still holds."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from urllib.parse import urlsplit

from agent import prompts
from agent.evals.types import Arm, Run
from agent.models.catalog import require_key
from agent.models.spec import ModelSpec
from agent.text.language import Phrase
from bots.service.engine import Engine
from bots.service.evals.wording import EvalError
from bots.settings import Settings

CHANGED = Phrase(
    "Run {run} cannot go on, because this is no longer what it started with: {changes}. "
    "Put it back, or start a new run.",
    "第 {run} 次评测无法继续，因为以下配置与开始时不同：{changes}。请恢复原来的配置，或开始新的评测。",
)

_SECRET_NAME = re.compile("key|token|secret|password|auth", re.IGNORECASE)
_LONGEST_SHOWN = 16  # a longer text may be a credential, whatever it is called


def configuration(settings: Settings, engine: Engine, arms: Sequence[Arm], *, search: bool) -> dict[str, object]:
    spec = engine.models.spec
    checker = settings.mullover_checker
    return {
        **{f"model {arm.model}": _shape(spec(arm.model)) for arm in arms},
        "checker": _shape(spec(checker)) if checker else None,
        "judge": _shape(spec(settings.mullover_judge)),
        "budget": asdict(engine.budget()) | {"seconds": settings.mullover_max_seconds},
        "search": settings.mullover_search if search else "off",
    }


def searches(run: Run) -> bool:
    return run.settings["search"] != "off"


async def open_models(settings: Settings, engine: Engine, run: Run) -> None:
    """Raises now whatever would fail every trial, and refuses a configuration that has changed."""
    now = configuration(settings, engine, run.arms, search=searches(run))
    before = {**run.settings, "prompts": run.prompts_version}
    if changes := list(_differences(before, now | {"prompts": prompts.VERSION})):
        raise EvalError(CHANGED, run=run.id, changes="; ".join(changes))
    require_key(engine.models.spec(settings.mullover_judge))
    for arm in run.arms:
        await engine.toolkit(arm.model, fallback=False)


def _differences(before: Mapping[str, object], now: Mapping[str, object]) -> Iterator[str]:
    for name in {**before, **now}:
        old, new = before.get(name), now.get(name)
        if isinstance(old, Mapping) and isinstance(new, Mapping):
            yield from (f"{name}: {difference}" for difference in _differences(old, new))
        elif old != new:
            yield f"{name} ({old} → {new})"


def _shape(spec: ModelSpec) -> dict[str, object]:
    """Without keys, prices, timeouts and the like, which may change under a run."""
    if spec.panel:
        return {member.name: _shape(member) for member in spec.panel}
    address = urlsplit(spec.base_url)
    path = "/".join(str(_masked(part)) for part in address.path.split("/"))
    return {
        "provider": spec.provider,
        "endpoint": address.netloc.rpartition("@")[2] + path,
        "model": spec.model,
        "extra_body": _masked(spec.extra_body),
        "max_tokens": spec.max_tokens,
    }


def _masked(value: object, name: str = "") -> object:
    """What may be a secret becomes its hash, which still shows a change."""
    if isinstance(value, Mapping):
        return {key: _masked(part, f"{name}.{key}") for key, part in value.items()}
    if isinstance(value, list):
        return [_masked(part, name) for part in value]
    if isinstance(value, str) and (len(value) > _LONGEST_SHOWN or _SECRET_NAME.search(name)):
        return "sha256:" + hashlib.sha256(value.encode(errors="replace")).hexdigest()[:12]
    return value
