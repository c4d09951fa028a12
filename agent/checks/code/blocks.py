"""The code in a text: which of it is Python, and what it defines."""

import ast
import copy
import re
import textwrap
import warnings
from collections.abc import Iterable
from dataclasses import dataclass

from markdown_it import MarkdownIt

from agent.markup.block_quotes import quote

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

_PYTHON = {"python", "python3", "py", "py3", "pycon", "ipython"}
_PLAIN = {"", "text", "txt", "plain", "plaintext", "output", "stdout", "console"}
_NOT_PROGRAMS = _PLAIN | {"json", "yaml", "yml", "toml", "ini", "csv", "tsv", "xml", "markdown", "md", "math", "latex"}
_OPENS_PYTHON = re.compile(r"^(?:(?:async )?def \w+\(|class \w+[(:]|import \w|from [\w.]+ import |print\()", re.M)
_SHELL_COMMANDS = re.compile(r"(?:\s*(?:\$ |[%!])?(?:pip3?|python3?|uv|conda|pytest|#)(?![\w(.])[^\n]*+)+\s*")
_NOTEBOOK_LINE = re.compile(r"^[%!]\w.*$", re.M)
_FENCE = re.compile(
    r"(?<!`)(`{3,}+)(?:([\w+#-]*+)(?: \w+=\S[^\n]*|:\S+)?[ \t]*\r?\n(?:.*?^[ \t>]*\1|(?P<rest>.+?)\1)|(?P<all>.+?)\1)",
    re.S | re.M,
)
_MARKDOWN = MarkdownIt("commonmark").disable(["html_block", "inline"])
_MARKDOWN.block.ruler.at("blockquote", quote, {"alt": ["paragraph", "blockquote", "list"]})
_MAX_LINES_TRIED = 200


@dataclass(frozen=True, slots=True)
class Block:
    label: str
    code: str
    lead: str = ""  # the prose since the block before

    @property
    def is_python(self) -> bool:
        if _SHELL_COMMANDS.fullmatch(self.code):
            return False
        return self.label in _PYTHON or (not self.label and _reads_as_python(self.code))

    @property
    def is_session(self) -> bool:
        return self.code.lstrip().startswith(">>>")

    @property
    def is_plain(self) -> bool:
        return self.label in _PLAIN and not self.is_python

    @property
    def is_foreign(self) -> bool:
        """A program in another language. How to install or start the Python is not one."""
        return self.label not in _PYTHON | _NOT_PROGRAMS and not _SHELL_COMMANDS.fullmatch(self.code)

    @property
    def program(self) -> str:
        return _NOTEBOOK_LINE.sub("", textwrap.dedent(self.code))


def blocks_of(text: str) -> list[Block]:
    if "```" not in text and "~~~" not in text:
        return []
    blocks, lead = [], []
    for token in _MARKDOWN.parse(_FENCE.sub(_on_own_lines, text)):
        if token.type == "inline":
            lead.append(token.content)
        elif token.type == "fence" and token.content.strip():
            blocks.append(Block(re.split(r"[\s:{]", token.info.strip().lower())[0], token.content, "\n".join(lead)))
            lead = []
    return blocks


def python_in(text: str) -> list[str]:
    """Its Python blocks, or else the Python that was pasted without a fence."""
    if blocks := blocks_of(text):
        return [block.program for block in blocks if block.is_python and not block.is_session]
    if not _OPENS_PYTHON.search(text):
        return []
    lines = text.splitlines()[:_MAX_LINES_TRIED]
    start = next((n for n, line in enumerate(lines) if _OPENS_PYTHON.match(line) or re.match(r"\w+ = |@\w", line)), 0)
    pasted = ("\n".join(lines[start:end]) for end in range(len(lines), start, -1))
    return next(([code] for code in pasted if _reads_as_python(code)), [])


def reply_blocks(reply: str) -> list[Block]:
    """A reply may also be a bare program, as a file given to `check` often is."""
    return [Block("python", reply)] if _reads_as_python(reply) else blocks_of(reply)


def has_python(reply: str) -> bool:
    return any(block.is_python for block in reply_blocks(reply))


def signatures(reply: str) -> str:
    """What the reply defines, without bodies or docstrings, so that tests can be written apart from it."""
    found = definitions(block.program for block in reply_blocks(reply) if block.is_python)
    return "\n".join(ast.unparse(_outline(node)) for name, node in found.items() if not name.startswith(("_", "test")))


def definitions(programs: Iterable[str]) -> dict[str, Definition]:
    """By name. A later one takes the place of an earlier, as when the code runs."""
    return {node.name: node for code in programs for node in statements(code) if isinstance(node, Definition)}


def statements(code: str) -> list[ast.stmt]:
    tree = parsed(code)
    return tree.body if tree else []


def parsed(code: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _on_own_lines(fence: re.Match[str]) -> str:
    """In Slack, code may touch its fences."""
    code = fence["rest"] or fence["all"]
    return f"\n{fence[1]}{fence[2] or ''}\n{code}\n{fence[1]}\n" if code else fence[0]


def _reads_as_python(code: str) -> bool:
    code = textwrap.dedent(code)
    return bool(re.search(r"^[ \t]*+(?:def |class |import |from |assert |print\()", code, re.M) and parsed(code))


def _outline(node: Definition) -> Definition:
    outline = copy.copy(node)
    members: list[ast.stmt] = []
    if isinstance(node, ast.ClassDef):
        for member in node.body:
            if isinstance(member, Definition) and not re.match("_[^_]", member.name):
                members.append(_outline(member))
            elif isinstance(member, ast.AnnAssign):
                members.append(member)
    outline.body = members or [ast.Expr(ast.Constant(...))]
    return outline
