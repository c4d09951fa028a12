"""A reply that fails to tell what its program found is given the program's own output."""

import re

from agent.checks.code import has_python
from agent.checks.figures import agrees, values_in
from agent.checks.programs import PANDAS_FOOTER, Program
from agent.markdown import fenced, literal

_ROW = re.compile(r"(?:(?P<number>\d+) {2,})?(?P<label>\S+(?: \S+)*?)(?::? {2,}|: )(?P<value>-?\d[\d,.]*)")


def is_only_code(reply: str) -> bool:
    return has_python(reply) and not values_in("".join(reply.split("```")[::2]))


def leaves_out(reply: str, program: Program) -> bool:
    found = [figure for figure in program.figures if not figure.is_year]
    return bool(found) and not any(agrees(said, figure) for said in values_in(reply) for figure in found)


def shown(program: Program) -> str:
    """Labelled values become a list, whose figures are then checked. Any other shape stays as it was printed."""
    lines = [line for line in map(str.strip, program.printed.splitlines()) if line and not PANDAS_FOOTER.match(line)]
    rows = {line: row for line in lines if (row := _ROW.fullmatch(line))}
    is_wider = any(re.search(r"\d", line) and not line.endswith(":") for line in lines if line not in rows)
    numbers = sorted(int(row["number"]) for row in rows.values() if row["number"])
    if not rows or is_wider or numbers not in ([], list(range(len(rows)))):  # other numbers may be data
        return fenced(program.printed)
    listed = (_item(rows[line]) if line in rows else f"\n{literal(' '.join(line.split()))}\n" for line in lines)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(listed)).strip()


def _item(row: re.Match[str]) -> str:
    return f"- {literal(row['label'])}: {row['value']}"
