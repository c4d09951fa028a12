"""Links to files on the model's own machine, which lead nowhere in a chat."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath
from urllib.parse import unquote

from agent.checks.findings import Finding
from agent.text.language import Language, Phrase
from agent.types import Check, Verdict

_LOCAL_LINK = re.compile(r"!?\[([^\[\]\n]{0,300})\]\((?:sandbox:|attachment:|file:|/mnt/|/tmp/)([^()\n]{1,300})\)")

_NOT_MADE = Phrase("no such file was made", "并没有生成这个文件")


def missing_files(reply: str, made: Collection[str], language: Language) -> list[Finding]:
    names = dict.fromkeys(PurePosixPath(unquote(link[2])).name for link in _LOCAL_LINK.finditer(reply))
    checks = (Check(name, Verdict.WRONG, _NOT_MADE(language), "file") for name in names if name not in made)
    return [Finding(check, is_proven=True) for check in checks]


def unlinked(reply: str) -> str:
    """A file that was made arrives as an attachment."""
    return _LOCAL_LINK.sub(r"\1", reply)
