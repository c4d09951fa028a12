import json

import pytest

from agent.evals.types import Dataset, Item
from bots.terminal.dataset import preview
from tests.harness import mullover

HOSTILE = "[/bold] [red]x :smile: \x1b[2J\x9b\u202e"
ITEMS = (
    Item("a", f"Which {HOSTILE}?", "B", ("红", HOSTILE), HOSTILE, "easy"),
    *(Item(str(n), f"Question {n}?", "0", category="sums") for n in range(7)),
)
DATASET = Dataset(f"{HOSTILE}.csv", ITEMS, (f"Took {HOSTILE}.",))


def test_json_lists_every_item_with_notes_apart(capsys):
    preview(DATASET, as_json=True)
    printed = capsys.readouterr()
    items = json.loads(printed.out)

    assert len(items) == 8
    assert items[0] == {
        "id": "a",
        "question": f"Which {HOSTILE}?",
        "options": ["红", HOSTILE],
        "answer": "B",
        "category": HOSTILE,
        "difficulty": "easy",
    }
    assert printed.err.startswith("Note: Took [/bold]")
    assert not set("\x1b\x9b\u202e") & set(printed.out + printed.err)


def test_the_preview_counts_and_shows_text_as_text(capsys):
    preview(DATASET, as_json=False)
    printed = capsys.readouterr().out

    for expected in ("8 items, 1 with options", "sums (7)", "Note: Took", "A. 红", "Answer: B", "and 3 more"):
        assert expected in printed
    assert r"Which [/bold] [red]x :smile: \u001b[2J\u009b\u202e?" in printed
    assert not set("\x1b\x9b\u202e") & set(printed)
    assert "Question 6?" not in printed


@pytest.mark.parametrize("flags", [["--json"], []])
async def test_output_is_utf8_whatever_the_locale(tmp_path, flags):
    (tmp_path / "set.csv").write_text("question,answer\n什么颜色？,红", encoding="utf-8")

    finished = await mullover("dataset", "set.csv", *flags, env={"PYTHONIOENCODING": "ascii"})

    assert "红" in finished.out
