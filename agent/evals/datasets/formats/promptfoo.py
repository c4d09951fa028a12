"""promptfoo's tests, and the configuration that holds them, as rows of its own CSV.

Any key may change what passes. So these lists are of what is understood, and a test with anything else is left out.
"""

import re
from collections.abc import Iterator
from typing import Any

from agent.errors import DatasetError
from agent.evals.datasets import names
from agent.evals.datasets.limits import check_size
from agent.evals.datasets.rows.assertions import LABELS, NotUnderstood, is_elsewhere
from agent.evals.datasets.rows.questions import as_text
from agent.evals.datasets.table import key_of, quoted, quoted_list, text_of

_PROMPT = "__prompt"  # under which a configuration hands each test its template
_CONFIGURATION_KEYS = ("description", "prompts", "providers", "tests", "defaultTest")
_TEST_KEYS = ("description", "vars", "assert", "metadata", "options", _PROMPT)
_AFFIXES = ("prefix", "suffix")
_OPTION_KEYS = (*_AFFIXES, "provider")  # who judges is a setting here
_VARIABLE = re.compile(r"\{\{ ?(\w{1,80}) ?\}\}")


def is_test(record: Any) -> bool:
    return isinstance(record, dict) and ("assert" in record or isinstance(record.get("vars"), dict))


def is_configuration(document: dict[str, Any]) -> bool:
    tests = document.get("tests")
    return "tests" in document and ("prompts" in document or (isinstance(tests, list) and any(map(is_test, tests))))


def tests_of(configuration: dict[str, Any], notes: list[str]) -> list[dict[str, Any]]:
    """Each test with the defaults and the first prompt."""
    tests, default = configuration["tests"], _as_test(configuration.get("defaultTest") or {})
    if not isinstance(tests, list) or not any(isinstance(test, dict) for test in tests):
        raise DatasetError(f"Its tests are kept elsewhere, in {quoted(tests)}. Pass that file.")
    if unused := [name for name in configuration if name not in _CONFIGURATION_KEYS]:
        notes.append(f"Did not use {quoted_list(unused)} of the configuration.")
    prompt = {_PROMPT: _template(configuration.get("prompts"), notes)}
    return [_with_defaults(_as_test(test), default) | prompt for test in tests]


def _as_test(entry: Any) -> dict[str, Any]:
    """One that is only the name of a file gets that as a key, which nothing understands."""
    return entry if isinstance(entry, dict) else {text_of(entry): ""}


def _with_defaults(test: dict[str, Any], default: dict[str, Any]) -> dict[str, Any]:
    merged = default | test | {"assert": _list(default.get("assert")) + _list(test.get("assert"))}
    for name, value in default.items():
        if isinstance(value, dict) and isinstance(test.get(name), dict):
            merged[name] = value | test[name]
        elif name == "vars" and value and not isinstance(value, dict):
            merged[name] = value
    return merged


def flattened(test: dict[str, Any]) -> dict[str, Any]:
    variables, options = _mapping(test.get("vars")), _mapping(test.get("options"))
    labels = {name: value for name, value in (test | _mapping(test.get("metadata"))).items() if key_of(name) in LABELS}
    affixes = {name: options[name] for name in _AFFIXES if name in options}
    assertions = [_filled(assertion, variables) for assertion in _list(test.get("assert"))]
    if template := test.get(_PROMPT):
        shown = {"question": _rendered(template, dict.fromkeys(_VARIABLE.findall(template), "") | variables)}
    else:  # a variable that only an assertion uses is the answer, and must not reach the model
        golds = set(_VARIABLE.findall(str(test.get("assert"))))
        shown = {name: value for name, value in variables.items() if name not in golds} or variables
    others = {f"__{name}": value for name, value in (labels | affixes).items()}
    return shown | others | {names.ASSERTION: [*map(NotUnderstood, _not_understood(test)), *assertions]}


def _not_understood(test: dict[str, Any]) -> Iterator[str]:
    yield from (quoted(name) for name in test if name not in _TEST_KEYS and key_of(name) not in LABELS)
    yield from (quoted(name) for name in ("vars", "options") if test.get(name) and not isinstance(test[name], dict))
    yield from (quoted(f"options.{name}") for name in _mapping(test.get("options")) if name not in _OPTION_KEYS)
    for name, value in _mapping(test.get("vars")).items():
        if is_elsewhere(value):
            yield f"a file as the variable {quoted(name)}"
        elif isinstance(value, list) and value and isinstance(value[0], str):  # promptfoo makes a test of each
            yield f"a list as the variable {quoted(name)}"


def _template(prompts: Any, notes: list[str]) -> str:
    first, *others = _list(prompts) or [""]
    template = text_of(first.get("raw") if isinstance(first, dict) else first)
    if not _VARIABLE.search(template) or "{" in _VARIABLE.sub("", template).replace('{"', ""):
        if prompts:
            notes.append(f"Did not use the prompt {quoted(first)}: only plain text with {{{{variables}}}} is read.")
        return ""
    if others:
        notes.append("Used only the first prompt. Compare prompts with --instructions.")
    return template


def _filled(assertion: Any, variables: dict[str, Any]) -> Any:
    if not isinstance(assertion, dict) or "value" not in assertion:
        return assertion
    value = assertion["value"]
    parts = [_rendered(part, variables) if isinstance(part, str) else part for part in _list(value)]
    return assertion | {"value": parts if isinstance(value, list) else next(iter(parts), value)}


def _rendered(template: str, variables: dict[str, Any]) -> str:
    """A name that is no variable stays as it was written."""
    named = _VARIABLE.findall(template)
    texts = {name: as_text(variables[name]) for name in set(named) if name in variables}
    check_size(size=sum(len(texts.get(name, "")) for name in named))
    return _VARIABLE.sub(lambda match: texts.get(match[1], match[0]), template)


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
