"""YAML, as the JSON that it stands for."""

import json
from collections.abc import Hashable
from typing import Any

import yaml

from agent.errors import DatasetError

MAX_YAML = 1_000_000  # characters, as written and with its aliases spelt out ten times that; the parser is slow

_TOO_LONG = f"YAML is read up to {MAX_YAML // 1_000_000} MB. Save the file as JSON or CSV."


class _Loader(yaml.BaseLoader):  # type: ignore[misc]
    """Keeps every value as it is written: `no` is an answer, and 1:30 is not 90. It adds only `<<`, the merge key."""

    merged_keys = 0

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Hashable, Any]:
        own: dict[Hashable, Any] = super().construct_mapping(node, deep)
        sources: list[Any] = own["<<"] if isinstance(own.get("<<"), list) else [own.get("<<")]
        if not all(isinstance(source, dict) for source in sources):
            return own
        self.merged_keys += sum(map(len, sources))
        if self.merged_keys > MAX_YAML:
            raise DatasetError(_TOO_LONG)
        del own["<<"]
        return {key: value for source in (*reversed(sources), own) for key, value in source.items()}


def yaml_as_json(text: str) -> str:
    if len(text) > MAX_YAML:
        raise DatasetError(_TOO_LONG)
    pieces, size = [], 0
    try:
        for piece in json.JSONEncoder(ensure_ascii=False).iterencode(yaml.load(text, _Loader)):
            pieces.append(piece)
            if (size := size + len(piece) + 10) > 10 * MAX_YAML:
                raise DatasetError(_TOO_LONG)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        raise DatasetError("The file is not valid YAML" + (f" at line {mark.line + 1}." if mark else ".")) from error
    return "".join(pieces)
