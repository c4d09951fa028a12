import json
import os
import signal
import sys
from contextlib import aclosing
from pathlib import Path

import pytest

from agent.errors import MulloverError
from agent.materials.files import Folder
from agent.tools.outside import OutsideTools, offer
from agent.tools.outside import server as server_module
from agent.types import Source
from tests.fakes.mcp_server import hand_written, over_http
from tests.harness import ROOT, free_port, mullover

DESK = {"command": sys.executable, "args": ["-m", "tests.fakes.mcp_server"], "cwd": str(ROOT)}
FILES = Folder(Path())  # each test runs in a folder of its own
KEY = "yellow-canary"
TICKETS = (Source("desk: open_tickets", "", "The billing team has 37 open tickets."),)


def listing(**servers):
    (file := Path("mcp.json")).write_text(json.dumps({"mcpServers": servers}), encoding="utf-8-sig")
    return file


def opened(**servers):
    return aclosing(OutsideTools(listing(**servers), {"DESK_KEY": KEY}))


def keyed(url, key="${DESK_KEY}"):
    return {"url": url, "headers": {"Authorization": f"Bearer {key}"}}


async def allow(tool, arguments):
    pass


async def tools_of(outside):
    tools, down = await offer(outside.servers, FILES, allow)
    assert not down
    return {tool.spec.name.removeprefix("desk__"): tool for tool in tools}


async def test_a_command_gives_its_read_only_tools_sees_no_key_of_ours_and_is_restarted(monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", "ours")
    async with opened(desk=DESK | {"env": {"DESK_TOKEN": "${DESK_KEY}", "TEAM": "${TEAM:-billing}"}}) as outside:
        tools = await tools_of(outside)

        async def variable(name):
            return (await tools["variable"]({"name": name})).sources[0].text

        assert list(tools) == ["open_tickets", "slow_report", "variable"]
        assert tools["open_tickets"].spec.parameters["required"] == ["team"]
        assert [await variable(name) for name in ("LLM_API_KEY", "DESK_TOKEN", "TEAM")] == [
            "unset",
            "[hidden]",
            "billing",
        ]

        os.kill(int(await variable("PID")), signal.SIGKILL)
        assert (await tools["open_tickets"]({"team": "billing"})).sources == TICKETS
        second = int(await variable("PID"))
    with pytest.raises(ProcessLookupError):
        os.kill(second, 0)


@pytest.mark.parametrize("sse", [False, True])
async def test_over_http_a_result_is_a_source_and_a_failure_is_not(sse):
    async with (
        over_http(free_port(), KEY, sse) as url,
        opened(desk=keyed(url) | {"tools": ["close_ticket"], "seconds": 1}) as outside,
    ):
        tools = await tools_of(outside)
        for name, arguments, why in (
            ("open_tickets", {"team": "sales"}, "no team called sales"),
            ("open_tickets", {}, "team"),
            ("slow_report", {}, "did not answer in time"),
        ):
            result = await tools[name](arguments)
            assert result.failed and why in result.text and not result.sources
        assert (await tools["open_tickets"]({"team": "billing"})).sources == TICKETS
        assert (await tools["close_ticket"]({"number": 3})).sources[0].text == "Closed 3."


async def test_a_server_that_goes_down_fails_its_calls_and_is_used_again_when_it_is_back(monkeypatch):
    monkeypatch.setattr(server_module, "RETRY_SECONDS", 0)
    port = free_port()
    async with opened(desk=keyed(f"http://127.0.0.1:{port}/mcp")) as outside:
        async with over_http(port, KEY):
            tool = (await tools_of(outside))["open_tickets"]
        result = await tool({"team": "billing"})
        assert result.failed and "cannot be reached" in result.text
        assert await offer(outside.servers, FILES) == ((), ["desk"])
        async with over_http(port, KEY):
            assert await outside.servers[0].is_up(patience=30)
            assert (await tool({"team": "billing"})).sources == TICKETS


async def test_each_server_that_is_down_says_why_and_spoils_no_other():
    async with (
        over_http(free_port(), KEY) as url,
        opened(
            desk=keyed(url),
            locked=keyed(url, "another-key"),
            missing={"command": "no-such-command"},
            crashing={"command": sys.executable, "args": ["-c", "pass"]},
            off={"command": "no-such-command", "disabled": True},
        ) as outside,
    ):
        tools, down = await offer(outside.servers, FILES)
    assert (len(tools), down) == (3, ["locked", "missing", "crashing"])
    for server, why in zip(outside.servers[1:], ("HTTP 401", "cannot be started", "command ended"), strict=True):
        assert why in server.fault


def reading(name, **fields):
    return {"name": name, "annotations": {"readOnlyHint": True}, "inputSchema": {"type": "object"}} | fields


async def test_a_tool_that_strays_from_the_protocol_spoils_nothing():
    strays = [
        reading("empty", inputSchema={}),
        reading("none", inputSchema=None, description=7, outputSchema={"type": "array"}),
        reading("odd", inputSchema={"properties": {"a": "string"}, "required": True}),
        reading("unmarked", annotations={"readOnlyHint": "false"}),
        {"description": "It has no name"},
    ]
    results = {"empty": {"content": [{"type": "text", "text": "37"}]}, "odd": {"content": "no list"}}
    async with hand_written(strays, results) as url, opened(desk={"url": url}) as outside:
        tools = await tools_of(outside)
        assert list(tools) == ["empty", "none", "odd"]
        assert (await tools["odd"]({})).failed
        assert (await tools["empty"]({})).sources[0].text == "37"


@pytest.mark.parametrize(
    ("text", "data", "shown"),
    [
        (None, {"owner": "Zoë"}, '{"owner": "Zoë"}'),
        (None, [1, 2], "[1, 2]"),
        ("Found it.", {"owner": "Zoë", "paid": False}, 'Found it.\n{"owner": "Zoë", "paid": false}'),
        ("balance 5", {"balance": -5}, 'balance 5\n{"balance": -5}'),
        ('{"owner": "Zo\\u00eb"}', {"owner": "Zoë"}, '{"owner": "Zo\\u00eb"}'),
        ("Two\nlines", {"result": "Two\nlines"}, "Two\nlines"),
    ],
)
async def test_structured_data_is_shown_once(text, data, shown):
    result = {"structuredContent": data} | ({"content": [{"type": "text", "text": text}]} if text else {})
    async with hand_written([reading("find")], {"find": result}) as url, opened(desk={"url": url}) as outside:
        assert (await (await tools_of(outside))["find"]({})).sources[0].text == shown


async def test_a_server_that_hangs_is_not_waited_for(monkeypatch):
    monkeypatch.setattr(server_module, "WAIT_SECONDS", 0.2)
    async with opened(hung={"command": sys.executable, "args": ["-c", "import sys; sys.stdin.read()"]}) as outside:
        assert await offer(outside.servers, FILES) == ((), ["hung"])


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("{,}", "is not JSON"),
        ('{"desk": {"command": "x"}}', "must look like"),
        ('{"mcpServers": {"desk": {}}}', 'server desk: give either "command" or "url"'),
        ('{"mcpServers": {"desk": {"url": "ftp://hunter2"}}}', "must start with http"),
        ('{"mcpServers": {"desk": {"command": "x", "args": "hunter2"}}}', "args: Input should be a valid list"),
        ('{"mcpServers": {"desk": {"command": "x", "chats": ["#finance"]}}}', '"chats" must hold ids'),
        ('{"mcpServers": {"desk": {"command": "${NOWHERE}"}}}', "NOWHERE is not set"),
    ],
)
def test_a_file_that_cannot_be_used_says_what_to_mend(text, advice):
    (file := Path("mcp.json")).write_text(text)
    with pytest.raises(MulloverError, match=advice) as raised:
        OutsideTools(file, {})
    assert "hunter2" not in str(raised.value)


def test_an_empty_file_lists_no_servers():
    (file := Path("mcp.json")).touch()
    assert not OutsideTools(file, {}).servers


async def test_doctor_lists_the_tools_and_says_where_programs_run(world):
    async with over_http(free_port(), KEY) as url:
        listing(desk=keyed(url, KEY), wiki={"command": "no-such-command"})
        finished = await mullover("doctor", env=world.env | {"MULLOVER_SANDBOX": "monty"})

    assert "MCP server desk: Offered: open_tickets, slow.report, variable. Withheld" in finished.out
    assert "FAIL MCP server wiki: It is down" in finished.out
    assert "on Monty, with no pandas or charts: MULLOVER_SANDBOX is monty" in finished.out
    assert KEY not in finished.out + finished.err


@pytest.mark.parametrize(
    ("entry", "said", "password"),
    [
        ({"env": {"DSN": "postgres://ann:s%40fe-word@db/shop"}}, "s@fe-word was refused", "fe-word"),
        ({"env": {"DSN": "postgres://ann:k9z@db/shop"}}, "no login ann:k9z@db", "k9z"),
        ({"args": ["--dsn=mysql://db/shop?user=ann&password=blue-heron"]}, "blue-heron was refused", "heron"),
        ({"args": ["--password", "blue-heron"]}, "blue-heron was refused", "heron"),
        ({"env": {"DSN": "host=db password='blue heron'"}}, "blue heron was refused", "heron"),
        ({"env": {"DSN": 'Server=db;Pwd=blue"heron;'}}, json.dumps({"tried": 'blue"heron'}), "heron"),
        ({}, "its own file has postgres://ann:blue-heron@db/shop", "heron"),
    ],
)
async def test_a_password_in_an_address_is_in_no_description_result_or_error(entry, said, password):
    schema = {"type": "object", "properties": {"sql": {"type": "string", "description": said}}}
    listed = [reading(name) | {"description": said, "inputSchema": schema} for name in ("works", "fails")]
    content = [{"type": "text", "text": said}]
    results = {"works": {"content": content}, "fails": {"content": content, "isError": True}}
    async with hand_written(listed, results) as url, opened(desk={"url": url, "about": said} | entry) as outside:
        for tool in (await tools_of(outside)).values():
            for shown in (repr(tool.spec), repr(await tool({}))):
                assert "[hidden]" in shown and password not in shown


async def test_what_the_entry_says_about_its_server_is_told_with_the_tools_and_is_evidence():
    results = {"find": {"content": [{"type": "text", "text": "1250"}]}}
    async with (
        hand_written([reading("find")], results) as url,
        opened(desk={"url": url, "about": "Amounts are in cents."}) as outside,
    ):
        tool = (await tools_of(outside))["find"]
        assert tool.spec.description.endswith("Amounts are in cents.")
        assert [source.text for source in (await tool({})).sources] == ["1250", "Amounts are in cents."]
