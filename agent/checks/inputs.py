"""The values that a program takes from its author's memory, because nothing that it was shown gives them."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from agent.answers.measures import measure
from agent.answers.moments import Moment
from agent.checks.figures import Figure, is_data, is_definition

_HOLDERS = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.BinOp, ast.Compare, ast.Return, ast.IfExp)
_WRAPPERS = (ast.UnaryOp, ast.List, ast.Tuple, ast.Dict, ast.keyword)
_BUILDERS = frozenset({"date", "datetime", "time", "timedelta", "Decimal", "Fraction", "float", "min", "max", "array"})
_SCALINGS = (ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)
_NUMERAL = re.compile(r"\d{1,20}(?:\.\d{1,20})?")
_OWNED_UP = re.compile(r"# ?(?:assum\w+|假设)[:：]? ?(.*)", re.IGNORECASE)
_BITS_IN_A_BYTE = Fraction(8)
_SMALLEST = 1e-5  # less is a tolerance


@dataclass(frozen=True, slots=True)
class Input:
    value: Fraction
    name: str  # in the program's own words

    def is_stated_by(self, figure: Figure) -> bool:
        return self.value in forms_of(figure)


def remembered_inputs(code: str, givens: Sequence[Figure]) -> tuple[Input, ...]:
    known = {Fraction(0), Fraction(1)}.union(*map(forms_of, givens))
    known |= {_BITS_IN_A_BYTE} if any(map(is_data, givens)) else set()
    lines = code.splitlines()
    found: dict[Fraction, Input] = {}
    for value, line, name, scales in _operands(code, has_shares=any(given.is_share for given in givens)):
        if value in known or value < _SMALLEST or (scales and is_definition(value)):
            continue
        owned_up = _OWNED_UP.search(lines[line - 1]) if line <= len(lines) else None
        found.setdefault(value, Input(value, (owned_up[1].strip() if owned_up else "") or name))
    return tuple(found.values())


def values_used(code: str) -> set[Fraction]:
    return {value for value, *_ in _operands(code)}


def forms_of(figure: Figure) -> set[Fraction]:
    """The ways in which a program may write it: 20% as 0.2 or 1.2, $1.2M as 1.2, a date or a time by its parts."""
    if isinstance(value := figure.value, Moment):
        hours, minutes = divmod((value.second or 0) // 60, 60)
        parts = (value.year, value.month, value.day, value.weekday, hours, hours % 12, minutes, hours * 60 + minutes)
        return {Fraction(part) for part in parts if part is not None}
    size = abs(value)
    forms = {size, size / figure.scale, *map(Fraction, _NUMERAL.findall(figure.text.replace(",", "")))}
    if figure.is_share:
        return forms | {size / 100, 1 + size / 100, abs(1 - size / 100)}
    if size < 1 and not figure.step:  # "time and a half", "a quarter off"
        forms |= {1 + size, 1 - size, Fraction(size.numerator), Fraction(size.denominator)}
    if figure.is_money:  # 25 cents as 0.25, whatever it is charged per
        forms.add(size * measure(figure.unit.partition("/")[0]).size)
    elif figure.unit:
        in_base_units = size * measure(figure.unit).size
        forms |= {in_base_units, in_base_units * 8, in_base_units / 8} if is_data(figure) else {in_base_units}
    return forms


def _operands(code: str, *, has_shares: bool = False) -> Iterator[tuple[Fraction, int, str, bool]]:
    """Each number that is computed with: its line, its name, and whether it only ever scales or is compared."""
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
    uses: dict[str, list[ast.AST]] = {}
    for node in nodes:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            uses.setdefault(node.id, []).append(parents[node])

    for node in nodes:
        if not isinstance(node, ast.Constant) or (value := _number(node, parents[node])) is None:
            continue
        holder = parents[node]
        while isinstance(holder, _WRAPPERS) or _builds(holder):
            holder = parents[holder]
        if not isinstance(holder, _HOLDERS) or _is_no_input(holder, parents) or _is_power_in_a_formula(node, holder):
            continue
        if has_shares and _is_a_hundred_per_cent(node, holder):
            continue
        target = holder.targets[0] if isinstance(holder, ast.Assign) else None
        if isinstance(target, ast.Name) and target.id not in uses:
            continue
        name = target.id if isinstance(target, ast.Name) else ""
        scales = all(map(_scales, uses[name] if name and parents[node] is holder else [parents[node]]))
        yield value, node.lineno, f"{name.replace('_', ' ')} = {node.value!s}" if name else str(node.value), scales


def _number(node: ast.Constant, parent: ast.AST) -> Fraction | None:
    is_numeral = isinstance(node.value, str) and _builds(parent) and _NUMERAL.fullmatch(node.value)
    if is_numeral or (type(node.value) in (int, float) and -1e30 < node.value < 1e30):  # type: ignore[operator]
        return Fraction(str(node.value))
    return None


def _builds(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name in _BUILDERS
    return False


def _is_power_in_a_formula(node: ast.Constant, holder: ast.AST) -> bool:
    """The 2 of `side ** 2` and the 30 of `2 ** 30`, but not the years of `growth ** 8`."""
    if not (isinstance(holder, ast.BinOp) and isinstance(holder.op, ast.Pow)):
        return False
    has_a_counting_base = isinstance(holder.left, ast.Constant) and holder.left.value in (2, 10, 1000, 1024)
    return has_a_counting_base or (node is holder.right and node.value in (0.5, 2, 3))


def _is_a_hundred_per_cent(node: ast.Constant, holder: ast.AST) -> bool:
    """As in `100 - uptime`, but not the fee of `price + 100`."""
    return isinstance(holder, ast.BinOp) and node is holder.left and node.value == 100


def _is_no_input(holder: ast.AST, parents: dict[ast.AST, ast.AST]) -> bool:
    """Such as the bound of a search, the width of a rule, or Saturday's number."""
    match holder, parents.get(holder):
        case ast.BinOp(left=ast.Constant(value=str())), _:
            return True
        case ast.Compare(left=ast.Call(func=ast.Attribute(attr="weekday" | "isoweekday"))), _:
            return True
        case _, ast.Call(func=ast.Name(id="range")) | ast.Subscript() | ast.Slice():
            return True
    return False


def _scales(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) or (
        isinstance(node, ast.BinOp | ast.AugAssign) and isinstance(node.op, _SCALINGS)
    )
