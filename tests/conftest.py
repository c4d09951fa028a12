import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

OUR_VARIABLES = ("LLM_", "MULLOVER_", "SEARCH_", "SLACK_", "TELEGRAM_", "DATABASE_URL", "PORT")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    """Keep the developer's own settings, .env and proxy out of every test."""
    for name in list(os.environ):
        if name.startswith(OUR_VARIABLES) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
