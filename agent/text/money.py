"""How a cost is written, in chat and in reports."""

import math


def money(cost: float) -> str:
    """In cents, or to two significant digits where that is finer."""
    decimals = max(2, 1 - math.floor(math.log10(cost))) if cost else 2
    amount = f"${cost:,.{decimals}f}"
    return amount.removesuffix("0") if decimals > 2 else amount
