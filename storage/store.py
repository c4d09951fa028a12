"""The database, opened and up to date, with everything that is kept in it."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from pathlib import Path

import sqlalchemy as sa

from storage.budget_holds import Holds
from storage.calls import Calls
from storage.documents import Documents
from storage.evals.candidates import Candidates
from storage.evals.default_changes import Changes
from storage.evals.results import Results
from storage.evals.runs import Runs
from storage.evals.schedules import Baselines, Schedules
from storage.files import StoredFiles
from storage.leases import Lease
from storage.messages import Messages
from storage.migrations import migrate
from storage.preferences import Grants, Preferences
from storage.rate_limits import Paces
from storage.sql.database import Database


class Store:
    def __init__(self, database: Database, data_dir: Path) -> None:
        self.database = database
        self.lease = Lease(database)
        self.messages = Messages(database)
        self.files = StoredFiles(database, data_dir.resolve() / "copies")
        self.calls = Calls(database)
        self.holds = Holds(database)
        self.preferences = Preferences(database)
        self.grants = Grants(database)
        self.paces = Paces(database)
        self.candidates = Candidates(database)
        self.documents = Documents(database, self.files)
        self.runs = Runs(database)
        self.results = Results(database)
        self.baselines = Baselines(database)
        self.schedules = Schedules(database)
        self.changes = Changes(database)


@asynccontextmanager
async def open_store(url: sa.URL, data_dir: Path | None = None) -> AsyncIterator[Store]:
    """The data folder is by default that of the SQLite file."""
    async with aclosing(Database(url)) as database:
        try:
            if database.is_sqlite:
                database.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            await migrate(database)
        except (OSError, sa.exc.DatabaseError) as error:
            raise database.failure(getattr(error, "orig", error)) from error
        yield Store(database, data_dir or database.file.parent)
