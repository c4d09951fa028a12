"""Finding the chains of arithmetic in a plain text, and cutting each into its sides."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agent.notation.figure import Figure
from agent.notation.plain import CLOSE, HIDDEN, OPEN

_KINDS = {
    "stop": r"\n(?!\s{0,20}[=≈])(?:[ \t>]{0,12}[-*•] )?|\A[ >]{0,12}[-*•] |[,.;:?|，。、—→]|!(?! ?[=×*/)])|=>",
    "**": r"\^",
    "*": r"[×*·]|(?<![A-Za-z])(?:x|times)(?= ?(?:\Z|[(⟨]))|\bmultiplied by\b|乘以?",
    "/": r"÷|/(?![A-Za-z\u3400-\u9fff])|\bdivided by\b|除以",
    "+": r"\+|\bplus\b|(?<![增参追附添更])加上?(?= ?\Z)",
    "-": r"[-–]|\bminus\b|减去?(?= ?\Z)",
    "of": r"(?:\bof|的)(?= ?(?:\Z|[(⟨]))",
    "sqrt": r"√|\bsqrt\b",
    "(": rf"[(\[{OPEN}]",
    ")": rf"[)\]{CLOSE}]",
    "≈": r"(?:= ?)?[≈~]|约等于|(?:=|\bis|\bequals) (?:about|approximately|roughly)\b",
    "=": r"(?<![<>!=])=(?!=)|\bequals\b|\bis equal to\b|等于",
    "is": r"\bis\b|[是为](?= ?\Z)",
    # These change a sum in a way that is not read.
    "unknown": r"\b(?i:twice|double|root|mod|modulo|remainder|log|ln|exp|sin|cos|tan|squared|cubed|choose|pi)\b|[倍余]"
    rf"|\b(?!a\b|I\b)[A-Za-z]\b(?!['’])|[A-Za-z]+(?=\()|\d|[<>≤≥≠±%!…{HIDDEN}\u0370-\u03ff∑∫]",
    "word": r"/?[A-Za-z][A-Za-z\d'’]*(?:-[A-Za-z]+)*|\S",
}
_NAMES = list(_KINDS)
_TOKEN = re.compile("|".join(f"({pattern})" for pattern in _KINDS.values()))
_LINKS = ("=", "≈", "is")
_OPERATORS = ("+", "-", "*", "/", "**")
_MOST_TOKENS = 200  # of one side


@dataclass(frozen=True, slots=True)
class Token:
    kind: str  # a key of `_KINDS`, or "figure"
    start: int
    end: int
    figure: Figure | None = None


@dataclass(frozen=True, slots=True)
class Side:
    formula: str  # for `evaluate`, with {} for each figure
    figures: tuple[Figure, ...]
    start: int
    end: int
    link: str  # what joins it to the side before
    whole: bool  # no words beside it may be part of its sum, as they are in "14 seats at $45 × 12"

    @property
    def is_figure(self) -> bool:
        return len(self.figures) == 1 and self.formula.strip("( )") == "{}"


def chains_in(text: str, figures: list[Figure]) -> Iterator[list[Side]]:
    """Each run of sides that signs of equality join. A side that cannot be read ends its chain."""
    for clause in _clauses(text, figures):
        groups: list[list[Token]] = [[]]
        links = [""]
        for token in clause:
            if token.kind in _LINKS:
                groups.append([])
                links.append(token.kind)
            else:
                groups[-1].append(token)
        chain: list[Side] = []
        for tokens, link, following in zip(groups, links, [*links[1:], ""], strict=True):
            opening = _side(text, tokens, link, at_start=True) if link else None
            if opening:
                chain.append(opening)
            if not opening or opening.end != tokens[-1].end:
                yield chain
                closing = _side(text, tokens, "", at_start=False) if following else None
                chain = [closing] if closing else []
        yield chain


def _clauses(text: str, figures: list[Figure]) -> Iterator[list[Token]]:
    clause: list[Token] = []
    for token in _tokens(text, figures):
        if token.kind != "stop":
            clause.append(token)
        elif not (clause and clause[-1].kind in _OPERATORS and text[token.start] == "\n"):
            yield clause
            clause = []
    yield clause


def _tokens(text: str, figures: list[Figure]) -> Iterator[Token]:
    at = 0
    for figure in (*figures, None):
        for match in _TOKEN.finditer(text, at, figure.start if figure else len(text)):
            yield Token(_NAMES[(match.lastindex or 1) - 1], *match.span())
        if figure:
            yield Token("figure" if figure.numbers else "unknown", figure.start, figure.end, figure)
            at = figure.end


def _side(text: str, tokens: list[Token], link: str, *, at_start: bool) -> Side | None:
    """The arithmetic at one end of what stands between two links."""
    inward = tokens if at_start else tokens[::-1]
    opens, closes = "()" if at_start else ")("
    size = depth = 0
    for count, token in enumerate(inward[:_MOST_TOKENS], 1):
        depth += (token.kind == opens) - (token.kind == closes)
        if depth < 0 or token.kind in ("word", "unknown"):
            break
        size = size if depth else count
    own, beside = inward[:size] if at_start else inward[:size][::-1], inward[size:]
    if not own or size == _MOST_TOKENS or (beside and beside[0].kind == "unknown"):
        return None
    if at_start:
        is_cut = beside and beside[0].kind == "(" and beside[0].start == own[-1].end  # 2(1 + r)
    else:
        is_cut = beside and (own[0].kind in _OPERATORS or text[own[0].start] in "-–+")  # Revenue - 5
    if is_cut or not (formula := _formula(text, own)):
        return None
    whole = all(token.kind in ("word", "(", ")") for token in (beside[:2] if at_start else beside))
    figures = tuple(token.figure for token in own if token.figure)
    return Side(formula, figures, own[0].start, own[-1].end, link, whole and not (link == "is" and beside))


def _formula(text: str, tokens: list[Token]) -> str | None:
    """None unless operands and operators take turns."""
    parts = []
    after_operand = False
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        kind = token.kind
        if kind == "of" and any(each and each.figure and _is_share(each.figure) for each in (before, after)):
            kind = "*"
        if kind == "figure" and after_operand and text[token.start] in "-–+":  # 10 -3
            parts.append("+")
        elif kind in ("figure", "(", "sqrt") and after_operand:
            if kind == "figure" and before and before.kind == "figure" and text[token.start] != "(":
                return None
            if before and before.end != token.start:  # 2(3 + 4) is a product, and 18 (6 × 3) a remark
                return None
            parts.append("*")
        elif kind == "of" or (kind in (")", "*", "/", "**") and not after_operand):
            return None
        parts.append("({})" if kind == "figure" else kind)
        after_operand = kind in ("figure", ")")
    return " ".join(parts) if after_operand else None


def _is_share(figure: Figure) -> bool:
    return figure.unit == "%" or (bool(figure.numbers) and not figure.numbers[0].step)
