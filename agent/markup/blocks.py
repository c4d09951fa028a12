"""Tables and code fences as models write them, which is not always as CommonMark has it."""

import re

from markdown_it import rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine

_HOLDS_MARKDOWN = ("markdown", "md", "mdx")
_FENCE = re.compile(r"(`{3,}+|~{3,}+)\s*+([^`]*+)")
_RULE_CELL = re.compile(r":?-+:?")
_MAY_HOLD_A_BAR = re.compile(
    r"`[^`]{1,300}+`"
    r"|\$(?=\S)[^$]{1,300}+(?<=\S)\$(?!\d)"  # $|x|$, but not the bar between two prices
    r"|\\\((?:[^\\]|\\[^()]){1,300}+\\\)"
    r"|(?<=\w)\([^()]{1,60}+\)"  # P(A|B)
)


def table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """One token with every cell's source. markdown-it's own rule drops the cells that have no heading."""
    if not (rules_block.table(state, start, end, True) or _has_bar_in_heading(state, start, end)):
        return False
    if not silent:
        last = start + 2
        while last < end and state.sCount[last] >= state.blkIndent and "|" in getLine(state, last):
            last += 1
        rule = _split(getLine(state, start + 1))
        rows = [_cells(getLine(state, line), len(rule)) for line in (start, *range(start + 2, last))]
        token = state.push("table", "", 0)
        token.meta = {"rows": rows, "flush_right": [cell.endswith(":") and cell[0] == "-" for cell in rule]}
        token.map = [start, last]
        state.line = last
    return True


def _has_bar_in_heading(state: StateBlock, start: int, end: int) -> bool:
    if start + 2 > end or state.is_code_block(start) or state.sCount[start + 1] < state.blkIndent:
        return False
    heading, rule = getLine(state, start), getLine(state, start + 1)
    if not ("|" in heading and rule.startswith("|")):
        return False
    columns = _split(rule)
    return (
        bool(columns) and all(map(_RULE_CELL.fullmatch, columns)) and len(_cells(heading, len(columns))) == len(columns)
    )


def _cells(line: str, columns: int) -> list[str]:
    """In a row with too many cells, a bar within code or a formula is taken to part none."""
    cells = _split(line)
    if len(cells) <= columns:
        return cells
    return _split(_MAY_HOLD_A_BAR.sub(lambda held: held[0].replace("\\|", "|").replace("|", "\\|"), line))


def _split(line: str) -> list[str]:
    cells = escapedSplit(line.strip().removeprefix("|"))
    return [cell.strip() for cell in (cells if cells[-1] else cells[:-1])]


def fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A fence may hold others of its own length, provided that they all pair up."""
    if not rules_block.fence(state, start, end, silent):
        return False
    if not silent and start >= state.env.get("searched_for_fences", 0):  # so that no line is searched twice
        token = state.tokens[-1]
        closing = _closing_line(state, start, end, token.markup, token.info.strip().lower() in _HOLDS_MARKDOWN)
        if closing and closing >= state.line:
            token.content = state.getLines(start + 1, closing, state.sCount[start], True)
            token.map, state.line = [start, closing + 1], closing + 1
    return True


def _closing_line(state: StateBlock, start: int, end: int, marker: str, holds_markdown: bool) -> int | None:
    depth = 1
    for line in range(start + 1, end):
        if state.sCount[line] < state.blkIndent and not state.isEmpty(line):
            break
        state.env["searched_for_fences"] = line
        found = _FENCE.fullmatch(getLine(state, line))
        if not found or not found[1].startswith(marker) or state.is_code_block(line):
            continue
        opens = found[2] or (holds_markdown and depth == 1 and _leads_into_code(state, line, end))
        depth += 1 if opens else -1
        if not depth:
            return line
    return None


def _leads_into_code(state: StateBlock, line: int, end: int) -> bool:
    """Whether a fence that names no language stands as an opening one does."""
    before = getLine(state, line - 1).rstrip()
    return (not before or before.endswith((":", "："))) and line + 1 < end and not state.isEmpty(line + 1)
