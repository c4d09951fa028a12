"""An MCP server on standard input and output, which can only read the SQLite file that it is given."""

import json
import sqlite3
import sys
from contextlib import closing

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)


def execute_sql(sql: str) -> str:
    with closing(sqlite3.connect(f"file:{sys.argv[1]}?mode=ro", uri=True)) as database:
        database.row_factory = sqlite3.Row
        database.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in READING else sqlite3.SQLITE_DENY)
        try:
            return json.dumps([dict(row) for row in database.execute(sql)], ensure_ascii=False)
        except sqlite3.Error as error:
            raise ToolError(str(error)) from error


if __name__ == "__main__":
    schema = "\n".join(row["sql"] for row in json.loads(execute_sql("SELECT sql FROM sqlite_master")))
    server = MCPServer("billing", log_level="CRITICAL")
    about = f"Run one SELECT on this SQLite database.\n{schema}"
    server.tool(description=about, annotations=ToolAnnotations(read_only_hint=True), structured_output=False)(
        execute_sql
    )
    server.run()
