"""`result`, which every program has. It runs inside the sandbox, so it keeps to the Python that Monty knows."""

import json as _json

RESULT_MARK = "\x1eresult "


def result(label: object, value: object, unit: object = "") -> None:
    print(RESULT_MARK + _json.dumps([str(label), _plain(value), str(unit or "")]))


def _plain(value: object) -> object:
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [_plain(each) for each in value]
    if isinstance(value, (set, frozenset)):
        return [_plain(each) for each in sorted(value)]
    if hasattr(value, "to_dict"):
        return _plain(value.to_dict())
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    try:
        return float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return str(value)
