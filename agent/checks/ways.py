"""Whether two programs went different ways. Two that one model wrote the same way are one witness."""

import ast

from agent.checks.programs import Program

# Calls that load, convert, show or draw a value, and so say nothing of how it was worked out.
_NO_METHOD = frozenset(
    """print str repr format int float bool round list tuple dict set Decimal Fraction quantize open read join strip
    upper lower title append items values keys get range enumerate zip len abs read_csv read_excel read_json
    read_parquet rename notna DataFrame Series head copy astype to_string to_dict to_csv to_excel to_markdown
    tolist item reset_index sort_values sort_index sorted iterrows date datetime strftime isoformat strptime
    plot bar barh pie figure subplots savefig show xlabel ylabel xticks legend tight_layout""".split()  # noqa: SIM905
)
_ON_A_CALCULATOR = frozenset({"sum", "ceil", "floor"})
_ROUNDING = frozenset({"int", "trunc", "ceil", "floor"})
_LOOP, _ASSERT = "a loop", "assert"


def way_of(code: str) -> frozenset[str]:
    """The functions and devices by which a program gets its results. Plain arithmetic has none."""
    nodes = list(ast.walk(_parsed(code)))
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    sums = {ast.dump(part) for node in nodes if isinstance(node, ast.Assign) for part in _sums_in(node)}
    way = set()
    for node in nodes:
        match node:
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name not in _NO_METHOD | own:
                way.add(name)
            case ast.For() | ast.While() if not _only_prints(node):
                way.add(_LOOP)
            case ast.comprehension():
                way.add(_LOOP)
            case ast.Assert(test=test) if any(ast.dump(part) not in sums for part in _sums_in(test)):
                way.add(_ASSERT)  # it works back from the result to a given, and does not just repeat a sum
    return frozenset(way)


def are_two_routes(first: Program, second: Program) -> bool:
    return first.author != second.author or go_different_ways(first.code, second.code)


def go_different_ways(first: str, second: str) -> bool:
    """Whether the second brings a method of its own, and leaves out the heart of the first or works back."""
    old, new = (way_of(code) - _ON_A_CALCULATOR for code in (first, second))
    return _ASSERT in new - old or (bool(new - old) and 2 * len(old & new) <= len(old)) or (bool(old) and not new)


def loops(code: str) -> bool:
    return _LOOP in way_of(code)


def is_plain_arithmetic(code: str) -> bool:
    """Whether it does nothing that a writer could not do on paper."""
    beyond = (ast.Compare, ast.Subscript, ast.Pow, ast.Mod)
    return way_of(code) <= _ON_A_CALCULATOR and not any(isinstance(node, beyond) for node in ast.walk(_parsed(code)))


def rounds_one_way(code: str) -> bool:
    """Whether it chooses to round down or up, which the question may want the other way."""
    return any(
        isinstance(node, ast.FloorDiv)
        or (isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in _ROUNDING)
        for node in ast.walk(_parsed(code))
    )


def _sums_in(node: ast.AST) -> list[ast.BinOp]:
    return [part for part in ast.walk(node) if isinstance(part, ast.BinOp)]


def _only_prints(loop: ast.For | ast.While) -> bool:
    return all(
        isinstance(statement, ast.Expr) and ast.unparse(statement).startswith("print(") for statement in loop.body
    )


def _parsed(code: str) -> ast.Module:
    try:
        return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])
