"""The files that a row names."""

import re
from dataclasses import dataclass

from agent.evals.datasets.file_sets import CompanionFiles
from agent.evals.datasets.layout import DatasetLayout
from agent.evals.datasets.rows.options import unpacked
from agent.evals.datasets.rows.questions import as_text
from agent.evals.datasets.table import DatasetTable, Row, note, quoted, quoted_list, text_of
from agent.types import Attachment


@dataclass(frozen=True, slots=True)
class Attached:
    files: tuple[Attachment, ...] = ()
    stand_in: str = ""  # the row's own excerpt of a file that is not there
    missing: bool = False


class Attacher:
    def __init__(
        self, table: DatasetTable, layout: DatasetLayout, companions: CompanionFiles, notes: list[str]
    ) -> None:
        self._layout = layout
        self._companions = companions
        self._notes = notes
        self._missing: dict[str, None] = {}
        self._stood_in = 0
        # Beside the passages, a name that leads to no file only says where they are from.
        found = (file for row in table.rows for file in self._named(row).values())
        self._only_provenance = layout.files is not None and layout.has_passage and not any(found)

    def of(self, row: Row) -> Attached:
        if self._layout.files is None or self._only_provenance:
            return Attached()
        named = self._named(row)
        files = tuple(dict.fromkeys(file for file in named.values() if file))
        if files:
            note(self._notes, f"Attached the files that {quoted(self._layout.name_of(self._layout.files))} names.")
        if all(named.values()):
            return Attached(files)
        self._missing |= dict.fromkeys(name for name, file in named.items() if not file)
        excerpt = as_text(unpacked(row.cell(self._layout.evidence)))
        self._stood_in += bool(excerpt)
        return Attached(files, excerpt, missing=not excerpt)

    def advice(self) -> list[str]:
        if not self._missing:
            return []
        stood_in = f" Rows that got their 'evidence' instead: {self._stood_in:,}." if self._stood_in else ""
        return [
            f"Found no {quoted_list(self._missing, 3)}. Put the files in one folder or zip with the dataset.{stood_in}"
        ]

    def unused(self) -> list[str]:
        layout = self._layout
        columns = (layout.files if self._only_provenance else None, None if self._stood_in else layout.evidence)
        return [layout.name_of(column) for column in columns if column is not None]

    def _named(self, row: Row) -> dict[str, Attachment | None]:
        cell = unpacked(row.cell(self._layout.files))
        names = list(map(text_of, cell)) if isinstance(cell, list) else [text_of(cell)]
        if len(names) == 1 and names[0] and not self._companions.find(names[0]):
            names = [name.strip() for name in re.split(r"[,;|\n，；、]", names[0])]
        return {name: self._companions.find(name) for name in names if name}
