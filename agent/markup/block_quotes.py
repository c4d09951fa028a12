"""A rule for markdown-it that reads block quotes in linear time."""

from markdown_it import rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import getLine


def quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """It ends with its marks. markdown-it's own rule would read on to the next blank line, from every quote."""
    if not rules_block.blockquote(state, start, end, True):
        return False
    if not silent:
        last = start + 1
        while last < end and state.sCount[last] >= state.blkIndent and getLine(state, last).startswith(">"):
            last += 1
        outer, state.lineMax = state.lineMax, last
        rules_block.blockquote(state, start, last, False)
        state.lineMax = outer
    return True
