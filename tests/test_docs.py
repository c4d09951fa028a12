import re

import pytest
from dotenv import dotenv_values

from bots.settings import Settings
from tests.harness import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ARCHITECTURE = (ROOT / "docs" / "architecture.md").read_text("utf-8")
SETTINGS = {name.upper() for name in Settings.model_fields}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_names_only_files_and_settings_that_exist(page):
    text = page.read_text(encoding="utf-8")
    links = [link for link in re.findall(r"\]\(([^)#]+)", text) if "://" not in link]

    assert [link for link in links if not (page.parent / link).exists()] == []
    assert set(re.findall(r"\b(?:LLM|MULLOVER|SEARCH|SLACK|TELEGRAM)_[A-Z_]*[A-Z]\b", text)) <= SETTINGS


def test_the_architecture_quotes_the_source_as_it_is():
    quotes = re.findall(r"`(agent/\S+\.py)`(?:(?!`agent/).)*?```python\n(.*?)```", ARCHITECTURE, re.DOTALL)
    assert len(quotes) == ARCHITECTURE.count("```python") > 0
    for path, quote in quotes:
        source = map(str.strip, (ROOT / path).read_text("utf-8").splitlines())
        assert [line for line in map(str.strip, quote.splitlines()) if line != "..." and line not in source] == []


def test_the_architecture_names_only_modules_that_exist():
    modules = [
        f"/{path.as_posix()}" for top in ("agent", "bots", "storage", "tests") for path in (ROOT / top).rglob("*")
    ]
    named = re.findall(r"`([\w/]+\.py|(?:agent|bots|storage)/[\w/]*\w)/?`", ARCHITECTURE)
    assert [name for name in named if not any(each.endswith(f"/{name}") for each in modules)] == []


def test_the_example_settings_are_real():
    assert set(dotenv_values(ROOT / ".env.example")) <= SETTINGS
