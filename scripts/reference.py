"""Writes docs/reference.md from the code. With --check, fails if the file is out of date."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from typer.main import get_command

from bots.cli import app
from bots.core.commands import COMMANDS
from bots.service.evals.command.grammar import usage
from bots.settings import Settings
from bots.terminal.evals import SYNOPSIS, WORDING

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"


def table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [head, ["---"] * len(head), *([cell.replace("|", "\\|") for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def commands_in(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        yield from commands_in(command, f"{name} ") if hasattr(command, "commands") else [(prefix + name, command)]


def terminal_commands() -> Iterator[str]:
    for name, command in commands_in(get_command(app)):
        arguments = [param for param in command.params if param.param_type_name == "argument"]
        yield f"### `{' '.join(['mullover', name, *map(written, arguments)])}`"
        yield " ".join(command.help.split())
        if name == "eval":
            yield SYNOPSIS
            forms = usage(WORDING, terminal=True)
            yield table(["Argument", "Meaning"], [[f"`{form}`", meaning] for form, meaning in forms])
        elif command.params:
            yield table(
                ["Argument", "Meaning"], [[f"`{written(param)}`", param.help or ""] for param in command.params]
            )


def written(param: Any) -> str:
    value = str(param.metavar or param.name.upper())
    if param.param_type_name == "argument":
        return value
    return str(param.opts[0]) if param.is_flag else f"{param.opts[0]} {value}"


def chat_commands() -> str:
    rows = [
        [f"`{command.synopsis}`", command.summary.en, "admins" if command.admins_only else ""]
        for command in COMMANDS.values()
    ]
    return table(["Command", "What it does", "Only for"], rows)


def settings() -> str:
    rows = [
        [f"`{name.upper()}`", f"`{field.default}`" if field.default else "", field.description or ""]
        for name, field in Settings.model_fields.items()
    ]
    return table(["Setting", "Default", "Meaning"], rows)


def reference() -> str:
    sections = [
        "# Reference",
        "Generated from the code by `scripts/reference.py`. In a checkout, `scripts/run` stands for `mullover`.",
        "## Commands in the terminal",
        *terminal_commands(),
        "## Commands in chat",
        chat_commands(),
        "## Settings",
        "From the environment, or from `.env` in the current folder. An empty value is the same as none.",
        settings(),
    ]
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    if "--check" not in sys.argv:
        PAGE.write_text(reference(), encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != reference():
        sys.exit("docs/reference.md is out of date. Run: .venv/bin/python scripts/reference.py")
