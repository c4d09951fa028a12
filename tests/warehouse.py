"""A real PostgreSQL behind the real DBHub, set up with the very words of docs/databases.md."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from tests.fakes.loopback import free_port
from tests.harness import ROOT

SQL = "shop__execute_sql"  # the tool, as a model knows it


def from_the_page(language):
    """Its first block in that language."""
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs/databases.md").read_text("utf-8"), re.DOTALL)[1]


@contextmanager
def own_postgres():
    """The address of a new server, which is gone afterwards. Its plans do not change while it runs."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: float(path.parent.name))
    port, user = free_port(), "postgres" if os.getuid() == 0 else None  # it will not run as root
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        run("initdb", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C", "--no-sync")
        options = f"-p {port} -k {folder} -h 127.0.0.1 -c autovacuum=off -c fsync=off -c timezone=UTC"
        run("pg_ctl", "start", "--log=log", "-o", options)
        try:
            yield f"postgresql://postgres@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@contextmanager
def following_the_page(url, folder, **entry):
    """For the database at `url`, with these changes to its entry. Returns the variables that Mullover then needs."""
    folder, (name, _, example) = Path(folder), from_the_page("dotenv").strip().partition("=")
    login, ours = urlsplit(example), urlsplit(url)
    listing = json.loads(from_the_page("json"))
    listing["mcpServers"]["shop"] |= {"cwd": str(folder), **entry}
    (folder / "mcp.json").write_text(json.dumps(listing))
    (folder / "dbhub.toml").write_text(from_the_page("toml"))
    address = login._replace(netloc=f"{login.username}:{login.password}@{ours.hostname}:{ours.port}", path=ours.path)
    with psycopg.connect(url, autocommit=True) as database:
        database.execute(from_the_page("sql"))
        os.environ[name] = address.geturl()
        try:
            yield {"MULLOVER_MCP_FILE": str(folder / "mcp.json")}
        finally:
            del os.environ[name]
            database.execute(f"DROP OWNED BY {login.username}; DROP ROLE {login.username}")
