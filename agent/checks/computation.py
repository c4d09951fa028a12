"""Tells a program that computes its output from one that only prints what its author already believed."""

import ast
from collections.abc import Iterator
from typing import TypeGuard

from agent.checks.figures import figures_in

# Calls that pass a value on, or only dress it.
_PASSIVE = {"print", "str", "repr", "format", "int", "float", "bool", "round", "list", "tuple", "dict", "set"}
_PASSIVE |= {"get", "join", "strip", "upper", "lower", "title", "append", "items", "values", "keys"}
_PASSIVE |= {"Decimal", "date", "datetime", "strftime", "isoformat"}
_PASSIVE |= {"capitalize", "chr", "ord", "index", "enumerate", "zip"}
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


def computes(code: str, *, may_remark: bool = False) -> bool:
    """Whether any computation flows into the output, by value or by deciding what is printed.

    With `may_remark`, a fixed line without a figure, such as "Chart saved", is not taken for the answer.
    """
    try:
        tree = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False

    if may_remark:
        tree.body = [statement for statement in tree.body if not _is_a_remark(statement)]
    if _prints_one_fixed_number(tree):
        return False

    inputs: dict[str, list[ast.AST]] = {}
    for statement in tree.body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant()):  # overwrites what was computed
                inputs[name] = [source for source in inputs.get(name, []) if source not in tree.body]
        for name, sources in _flows(statement, "", ()):
            # The last line printed is the answer.
            inputs[name] = sources if name == "print" else inputs.get(name, []) + sources
    functions = {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}

    # In `chr(65 + position)`, the sum only names an option.
    lettering = {argument for node in ast.walk(tree) if _calls(node, "chr") for argument in ast.iter_child_nodes(node)}

    pending = inputs.pop("print", [])
    while pending:
        for node in ast.walk(pending.pop()):
            if node not in lettering and _is_computation(node, functions):
                return True
            if isinstance(node, ast.Name):
                pending += inputs.pop(node.id, [])
    return False


def _calls(node: ast.AST, name: str) -> TypeGuard[ast.Call]:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == name


def _is_a_remark(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Name(id="print"), args=[ast.Constant(value=str(words))])):
            return not figures_in(words)
    return False


def _prints_one_fixed_number(tree: ast.AST) -> bool:
    """Whatever conditions stand around it, such a program can give no other answer."""
    match [node.args for node in ast.walk(tree) if _calls(node, "print")]:
        case [[ast.Constant(value=bool())]]:
            return False
        case [[ast.Constant(value=int() | float())]]:
            return True
    return False


def _flows(node: ast.AST, function: str, conditions: tuple[ast.AST, ...]) -> Iterator[tuple[str, list[ast.AST]]]:
    """Each name, with every expression that its value depends on. The output goes by the name `print`."""
    targets: list[ast.AST] = []
    names: list[str] = []
    source = node
    match node:
        case ast.Assign():
            targets = [*node.targets]
        case ast.AugAssign() | ast.AnnAssign() | ast.NamedExpr():
            targets = [node.target]
        case ast.For():
            targets, source = [node.target], node.iter
            conditions += tuple(inner.test for inner in ast.walk(node) if isinstance(inner, ast.If))  # `break`
        case ast.Call(func=ast.Attribute(value=receiver)):
            targets = [receiver]
        case ast.Call(func=ast.Name(id="print"), args=[]):
            pass
        case ast.Call(func=ast.Name(id=called)):
            names = [called]
        case ast.Return():
            names = [function]
        case ast.FunctionDef():
            function = node.name
    names += [part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)]
    yield from ((name, [source, *conditions]) for name in names)

    if isinstance(node, ast.If | ast.While):
        conditions = (*conditions, node.test)
    elif isinstance(node, ast.For):
        conditions = (*conditions, node.iter)
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.BinOp):  # a long sum nests deeper than recursion goes
            yield from _flows(child, function, conditions)


def _is_computation(node: ast.AST, functions: set[str]) -> bool:
    match node:
        case ast.BinOp(left=ast.Constant(value=str())) | ast.BinOp(right=ast.Constant(value=str())):
            return False
        case ast.BinOp(op=ast.Add() | ast.Sub(), right=ast.Constant(value=0)):
            return False
        case ast.BinOp(op=ast.Mult() | ast.Div(), right=ast.Constant(value=1)):
            return False
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp() | ast.UnaryOp(op=ast.Not()) | ast.Slice():
            return True
        case ast.Compare(ops=operators):
            # Testing equality alone is how a remembered answer is looked up.
            return any(isinstance(operator, _ORDERINGS) for operator in operators)
        case ast.Call(func=ast.Attribute(attr="strftime"), args=[ast.Constant(value=str(pattern))]):
            return "%a" in pattern.lower()  # a weekday is worked out
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name not in _PASSIVE and name not in functions
    return False
