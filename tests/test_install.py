"""Mullover as it is installed and started, away from the checkout."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fakes.loopback import eventually
from tests.harness import ADMIN, ROOT, kill, until_health

pytestmark = pytest.mark.install

CHECKED = "It comes to 42.\n\n✅ Checked by code"


@pytest.fixture(autouse=True)
def without_the_checkout(monkeypatch):
    monkeypatch.delenv("PYTHONPATH")  # or it would stand in for whatever the package lacks


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, arguments)], check=True)


@pytest.fixture(params=["wheel", "git"])
def installed(request, tmp_path):
    """The `mullover` command of a new environment."""
    source = f"git+{ROOT.as_uri()}"
    if request.param == "wheel":
        pip("wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        (source,) = tmp_path.glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    pip("--python", tmp_path / "venv/bin/python", "install", "--no-compile", "-c", ROOT / "constraints.txt", source)
    return tmp_path / "venv/bin/mullover"


async def test_an_installed_mullover_has_its_prompts_templates_and_migrations(installed, world, tmp_path):
    env = os.environ | world.env
    evaluation = await asyncio.create_subprocess_exec(installed, "eval", "builtin", "--out", "out", env=env)
    assert await evaluation.wait() == 0
    assert "<script" in (tmp_path / "out/report.html").read_text()

    server = await asyncio.create_subprocess_exec(installed, "serve", env=env)
    try:
        await until_health(world.port, running=lambda: server.returncode is None)
        assert (await world.on_telegram("What is 6 times 7?")).text.startswith(CHECKED)
        assert (await world.on_slack("What is 6 times 7?")).text.startswith("It comes to 42.")
    finally:
        await kill(server)


async def test_honcho_runs_the_procfile(world_on_each_database, tmp_path):
    world = world_on_each_database
    honcho = Path(sys.executable).with_name("honcho")
    with (tmp_path / "bot.log").open("wb") as log:
        process = await asyncio.create_subprocess_exec(
            honcho, "-e", os.devnull, "start", cwd=ROOT, env=os.environ | world.env, stdout=log, stderr=log
        )
    try:
        await eventually(lambda: "Serving" in world.log and "Running jobs" in world.log)
        assert (await world.on_telegram("What is 6 times 7?", user=ADMIN)).text.startswith(CHECKED)
    finally:
        process.terminate()
        await process.wait()
    assert "Traceback" not in world.log
