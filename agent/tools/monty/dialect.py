"""Rewrites the Python that models write into the subset that Monty runs."""

import ast
from contextlib import suppress
from importlib.resources import files

from agent.tools.execution import PRELOADED

# Monty's generator expressions are lists, which its own `next` refuses.
_PRELUDE = f"""\
import {", ".join(PRELOADED)}
_next = next
next = lambda values, *default: _next(iter(values), *default)
def _show(value):
    if value is not None:
        print(repr(value))
"""
_FRACTION = files(__package__).joinpath("fraction.py").read_text("utf-8")
_RESULT = files("agent.tools").joinpath("result_function.py").read_text("utf-8")


def adapted(code: str) -> str:
    code = code.replace("datetime.today()", "datetime.now()")  # the same thing, but Monty has only the second
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):  # Monty will say what is wrong with it
        code = ast.unparse(_WithoutGaps().visit(ast.parse(code)))
    prelude = _PRELUDE + (_FRACTION if "Fraction" in code else "") + (_RESULT if "result(" in code else "")
    return f"{prelude}{code}\nNone"  # a last expression's value would be copied out, past the limit on output


class _WithoutGaps(ast.NodeTransformer):
    def visit_Module(self, node: ast.Module) -> ast.AST:
        if node.body and isinstance(last := node.body[-1], ast.Expr):
            last.value = ast.Call(ast.Name("_show"), [last.value], [])
        return self.generic_visit(node)

    def visit_Delete(self, node: ast.Delete) -> list[ast.stmt]:
        return [_removal(target) for target in node.targets]

    def visit_Import(self, node: ast.Import) -> ast.stmt:
        names = [name for name in node.names if name.name != "fractions"]
        return ast.Import(names) if names else ast.Pass()

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
        if node.module != "fractions":
            return node
        return _statement(f"{node.names[0].asname} = Fraction") if node.names[0].asname else ast.Pass()

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        return ast.Name("Fraction") if node.attr == "Fraction" else self.generic_visit(node)


def _removal(target: ast.expr) -> ast.stmt:
    match target:
        case ast.Subscript(slice=ast.Slice(step=None)):
            return _statement(f"{ast.unparse(target)} = []")
        case ast.Subscript(value=container, slice=key) if not isinstance(key, ast.Slice):
            return _statement(f"({ast.unparse(container)}).pop({ast.unparse(key)})")
    return ast.Delete([target])


def _statement(source: str) -> ast.stmt:
    return ast.parse(source).body[0]
