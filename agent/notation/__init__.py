"""The one reader of numbers, units and dates. It knows notation, and nothing of what a text means."""

from agent.notation.equations import Equation, equations_in
from agent.notation.figure import Figure, Moment, Number
from agent.notation.formulas import evaluate, operands
from agent.notation.scanning import figures_in
from agent.notation.units import conversion, unit_named

__all__ = [
    "Equation",
    "Figure",
    "Moment",
    "Number",
    "conversion",
    "equations_in",
    "evaluate",
    "figures_in",
    "operands",
    "unit_named",
]
