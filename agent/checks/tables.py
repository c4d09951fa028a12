"""A reply cannot be vouched for if it rests on a table that does not tie out, or that holds errors."""

import re
from collections.abc import Iterator, Sequence

from agent.checks.evidence import Evidence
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


def _used(file: Attachment, evidence: Evidence, findings: Sequence[Finding]) -> Iterator[KeptTable]:
    """Those that a program asked for by name. One that came by them in any other way may have used them all."""
    code = "\n".join(program.code for program in (*evidence.programs, evidence.check) if program)
    names, rest = look_ups(code)
    is_named = any(table.name in names for table in file.tables)
    is_cited = any(line.material.source.title == file.name for finding in findings for line in finding.lines)
    is_all_used = file.name in rest or re.search(r"\btables\b", rest) or (is_cited and not is_named)
    return (table for table in file.tables if is_all_used or table.name in names)
