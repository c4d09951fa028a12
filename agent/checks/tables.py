"""A reply cannot be vouched for if it rests on a table that does not tie out, or that holds errors."""

import re
from collections.abc import Sequence

from agent.checks.evidence import Evidence, Line
from agent.checks.findings import Finding
from agent.materials.tables.bundles import look_ups
from agent.types import Attachment, Check, KeptTable, Verdict


def faults_in_tables(evidence: Evidence, findings: Sequence[Finding]) -> list[Finding]:
    return [
        Finding(Check(table.name, Verdict.UNCONFIRMED, "; ".join(table.faults), "input"))
        for file in evidence.question.attachments
        for table in _used(file, evidence, findings)
        if table.faults
    ]


def _used(file: Attachment, evidence: Evidence, findings: Sequence[Finding]) -> list[KeptTable]:
    """Those that a program asked for by name, or else those on the sheets that are cited. In doubt, all of them."""
    code = "\n".join(program.code for program in (*evidence.programs, evidence.check) if program)
    names, rest = look_ups(code)
    if file.name in rest or re.search(r"\btables\b", rest):
        return list(file.tables)
    if any(table.name in names for table in file.tables):
        return [table for table in file.tables if table.name in names]
    cited = {line for finding in findings for line in finding.lines if line.material.source.title == file.name}
    sheets = {_sheet_of(line, evidence) for line in cited}
    on_each = [
        [table for table in file.tables if f"{table.name}/".startswith(f"{file.name}/{sheet}/")] for sheet in sheets
    ]
    return [table for table in file.tables if any(table in tables or not tables for tables in on_each)]


def _sheet_of(line: Line, evidence: Evidence) -> str:
    """A workbook's text has each sheet's name as a heading."""
    above = (each.text for each in reversed(evidence.lines[: line.number]) if each.material is line.material)
    return next((text.removeprefix("# ") for text in above if text.startswith("# ")), "")
