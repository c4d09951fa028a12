import re

import pytest
from dotenv import dotenv_values

from bots.settings import Settings
from tests.harness import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SETTINGS = {name.upper() for name in Settings.model_fields}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_names_only_files_and_settings_that_exist(page):
    text = page.read_text(encoding="utf-8")
    links = [link for link in re.findall(r"\]\(([^)#]+)", text) if "://" not in link]

    assert [link for link in links if not (page.parent / link).exists()] == []
    assert set(re.findall(r"\b(?:LLM|MULLOVER|SEARCH|SLACK|TELEGRAM)_[A-Z_]*[A-Z]\b", text)) <= SETTINGS


def test_the_example_settings_are_real():
    assert set(dotenv_values(ROOT / ".env.example")) <= SETTINGS
