import gc
import os
import signal
import sys
import tempfile
from pathlib import Path

import pytest
import pytest_asyncio
from hypothesis import settings

from agent.tools.sandbox import Sandbox
from storage.sql.database import locate
from storage.store import open_store
from tests.harness import ROOT, World, empty_postgres

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

# A background job inherits an ignored SIGINT, and would pass that on to the processes that tests send Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Where bytecode is not kept, as in many containers, each of hundreds of child processes would compile Mullover again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

# They run this checkout, whichever is installed.
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (str(ROOT), os.environ.get("PYTHONPATH"))))

gc.set_threshold(100_000, 20, 100)  # as `mullover` does

POSTGRES = os.environ.get("TEST_POSTGRES_URL")
OUR_VARIABLES = ("LLM_", "MULLOVER_", "SEARCH_", "SLACK_", "TELEGRAM_", "DATABASE_URL", "PORT")


def pytest_collection_finish():
    gc.freeze()  # the modules and tests stay to the end, so no collection need look at them


@pytest.fixture
def tmp_path(tmp_path_factory):
    """Every test has one, and pytest's own lists all the earlier ones to number the next."""
    return Path(tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp()))


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    """Keep the developer's own settings, .env and proxy out of every test."""
    for name in list(os.environ):
        if name.startswith(OUR_VARIABLES) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    for name in ("MULLOVER_EMBEDDER", "MULLOVER_LINKS"):  # both would reach for the internet
        monkeypatch.setenv(name, "off")


@pytest.fixture
def postgres_url():
    """An empty database on the server that TEST_POSTGRES_URL names."""
    if not POSTGRES:
        pytest.skip("TEST_POSTGRES_URL is not set")
    with empty_postgres(POSTGRES) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"] if POSTGRES else ["sqlite"])
def database_url(request):
    """DATABASE_URL for each database in turn; None is SQLite."""
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else None


@pytest.fixture
async def store(database_url, tmp_path):
    async with open_store(locate(tmp_path / "data", database_url), tmp_path / "data") as opened:
        yield opened


@pytest.fixture
async def world(tmp_path):
    async with World(tmp_path) as opened:
        yield opened


@pytest.fixture
async def world_on_each_database(tmp_path, database_url):
    async with World(tmp_path, database_url) as opened:
        yield opened


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def jail():
    """One for all, since its imports are slow. Mark its tests `pytest.mark.asyncio(loop_scope="session")`."""
    if sys.platform != "linux" or not pytest.importorskip("nono_py").is_supported():
        pytest.skip("the jail needs Landlock")
    sandbox = Sandbox("jail")
    yield sandbox
    await sandbox.aclose()
