"""The `dataset` command: what was read, before any model is paid to answer it."""

from collections import Counter
from string import ascii_uppercase

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from agent.evals.report.published import item_as_json
from agent.evals.types import Dataset, Item
from bots.terminal.screen import print_json, styled

ITEMS_SHOWN = 5
LABELS_SHOWN = 20


def preview(dataset: Dataset, *, as_json: bool) -> None:
    console = Console()
    if as_json:
        _print_notes(Console(stderr=True), dataset)
        print_json(list(map(item_as_json, dataset.items)))
        return

    console.print(styled(f"{dataset.name}: {_counts(dataset)}", "bold"))
    _print_tally(console, "Categories", [item.category for item in dataset.items])
    _print_tally(console, "Difficulties", [item.difficulty for item in dataset.items])
    _print_notes(console, dataset)
    for item in dataset.items[:ITEMS_SHOWN]:
        _print_item(console, item)
    if (more := len(dataset.items) - ITEMS_SHOWN) > 0:
        console.print(styled(f"\n… and {more:,} more. --json lists every item.", "dim"))


def _counts(dataset: Dataset) -> str:
    counts = ["1 item" if len(dataset.items) == 1 else f"{len(dataset.items):,} items"]
    if with_options := sum(bool(item.options) for item in dataset.items):
        counts.append(f"{with_options:,} with options")
    if groups := {item.group for item in dataset.items if item.group}:
        counts.append(f"groups of variants: {len(groups):,}")
    return ", ".join(counts)


def _print_tally(console: Console, title: str, labels: list[str | None]) -> None:
    if not any(labels):
        return
    tally = Counter(_short(label or "none", 60) for label in labels)
    shown = [f"{label} ({count:,})" for label, count in tally.most_common(LABELS_SHOWN)]
    if len(tally) > LABELS_SHOWN:
        shown.append(f"and {len(tally) - LABELS_SHOWN:,} more")
    console.print(styled(f"{title}:", "cyan"), styled(", ".join(shown)))


def _print_notes(console: Console, dataset: Dataset) -> None:
    for note in dataset.notes:
        console.print(styled("Note:", "yellow"), styled(note), soft_wrap=True)


def _print_item(console: Console, item: Item) -> None:
    heading = " · ".join(filter(None, (item.id, item.category, item.difficulty)))
    lines = [styled(_short(f"{turn.role}: {turn.text}", 200), "dim") for turn in item.history]
    lines += [styled(f"File: {file.name}", "cyan") for file in item.files]
    lines.append(styled(_short(item.question, 600)))
    lines += [styled(f"{ascii_uppercase[index]}. {_short(option, 200)}") for index, option in enumerate(item.options)]
    lines.append(styled(f"Answer: {_short(item.expected, 200)}", "green"))
    console.print(styled(f"\n{_short(heading, 200)}", "bold"))
    console.print(Padding.indent(Text("\n").join(lines), 2))


def _short(text: str, length: int) -> str:
    """Cut from the middle, since a question ends with what it asks."""
    return text if len(text) <= length else f"{text[: length // 2]} … {text[-length // 2 :]}"
