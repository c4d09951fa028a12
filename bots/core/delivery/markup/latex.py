"""LaTeX as one line of Unicode that means the same. What is not understood stays as it was written."""

import re
from functools import cache
from typing import NamedTuple

_DEEPEST = 40
_NEXT_CELL = "\0"
_TOKEN = re.compile(r"\\(?:begin|end)\{[A-Za-z]+\*?\}|\\[A-Za-z]+|\\.|\s+|.", re.DOTALL)
_NUMBER_OR_LETTER = r"(?:[0-9]+(?:[.,][0-9]+)*|[^\W\d])"
_ATOM = re.compile(rf"{_NUMBER_OR_LETTER}|\([^()]*\)")
_FACTOR = re.compile(rf"√?(?:{_ATOM.pattern})[⁰¹²³⁴-⁹ⁿ₀-₉!]*|d[a-z]|[\u3400-\u9fff]+")

_SCRIPTS = {
    "^": dict(zip("0123456789+-−()nixkmT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ⁿⁱˣᵏᵐᵀ", strict=True)),
    "_": dict(zip("0123456789+-−=()aeijkmnx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑᵢⱼₖₘₙₓ", strict=True)),
}
_RAISED_ALREADY = {"∘": "°", "°": "°", "′": "′", "*": "*"}
_ROOTS = {"": "√", "2": "√", "3": "∛", "4": "∜"}
_ACCENTS = {"bar": "\u0304", "overline": "\u0305", "hat": "\u0302", "tilde": "\u0303", "dot": "\u0307", "vec": "\u20d7"}
_NUMBER_SETS = str.maketrans("CNQRZ", "ℂℕℚℝℤ")
_MATRICES = {"matrix": "[]", "bmatrix": "[]", "pmatrix": "()", "vmatrix": "||", "array": "[]", "cases": "{}"}
_SPACED = frozenset("×÷·≈≠≤≥≡→⇒⇔⟹⟺∈∉⊂⊆∪∩")


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_WORDS = _names("text textbf textit textrm texttt mbox")
_WRAPPERS = _names("boxed fbox mathbf mathrm mathit mathsf mathtt mathcal bold boldsymbol bm operatorname underline")
_LAYOUT = _names("left right big Big bigg Bigg bigl bigr Bigl Bigr displaystyle textstyle limits nonumber hline ! ( )")
_FUNCTIONS = _names("sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh log ln lg exp lim max min gcd det")
_SYMBOLS = {
    **{mark: mark for mark in "{}$%&#_"},
    **dict.fromkeys([" ", "\n", "quad", "qquad"], " "),
    **dict.fromkeys(["dotsb", "dotsc", "dotsm"], "…"),
    **dict(zip(["triangle", "square", "cr"], "△□\n", strict=True)),
    **dict.fromkeys(["mod", "bmod"], " mod "),
    **dict.fromkeys(["vert", "lvert", "rvert", "mid"], "|"),
    **dict(zip(["|", "lt", "gt", "ne", "neq", "le", "ge", "to", "cdot"], "‖<>≠≠≤≥→·", strict=True)),
    **dict(zip(["implies", "iff", "land", "lor", "neg", "prime", "degree", "circ"], "⇒⇔∧∨¬′°∘", strict=True)),
}


class _Term(NamedTuple):
    text: str
    enclosed: str = ""  # the form to use where a neighbour would otherwise seem part of it
    is_fraction: bool = False


_SPACE = _Term(" ", " ")  # as typed in the source, where it separates nothing


class _TooDeep(Exception):
    pass


def to_unicode(latex: str) -> str:
    try:
        text = _LatexParser(latex).sequence()
    except _TooDeep:
        return latex
    return "\n".join(" ".join(line.split()) for line in text.strip().split("\n"))


@cache
def _known_symbols() -> dict[str, str]:
    from pylatexenc.latex2text import get_default_latex_context_db

    specs = get_default_latex_context_db().iter_macro_specs()
    known = {spec.macroname: spec.simplify_repl for spec in specs}
    return {name: sign for name, sign in known.items() if isinstance(sign, str) and len(sign) == 1} | _SYMBOLS


def _bracketed(text: str, unless: re.Pattern[str]) -> str:
    return text if unless.fullmatch(text) else f"({text})"


def _written(terms: list[_Term]) -> str:
    """Join pieces, with the brackets that keep (1/2)x from reading as 1/2x."""
    texts = [term.text for term in terms]
    solid = [index for index, term in enumerate(terms) if term is not _SPACE and term.text]
    for place, index in enumerate(solid):
        term = terms[index]
        if not term.enclosed:
            continue
        before = texts[solid[place - 1]] if place else " "
        after = texts[solid[place + 1]][0] if place + 1 < len(solid) else " "
        if after.isalnum() or after in "([√∛∜^!⁻⁽":
            texts[index] = term.enclosed
        elif term.is_fraction and before.isdecimal() and term.text.replace("/", "").isdecimal():
            texts[index] = " " + term.text  # a mixed number
        elif term.is_fraction and (before[-1].isalnum() or before.strip() in ("÷", "/", ")", *_FUNCTIONS)):
            texts[index] = term.enclosed
    return "".join(texts)


class _LatexParser:
    def __init__(self, latex: str) -> None:
        self._tokens: list[str] = _TOKEN.findall(latex)[::-1]
        self._depth = 0
        self._in_matrix = False

    def sequence(self, closer: str = "") -> str:
        return _written(self._terms(closer))

    def _terms(self, closer: str) -> list[_Term]:
        terms = []
        while self._tokens and not self._skip(closer):
            terms.append(self._term())
        return terms

    def _next_is(self, *tokens: str) -> bool:
        return bool(self._tokens) and self._tokens[-1] in tokens

    def _skip(self, token: str) -> bool:
        found = self._next_is(token)
        if found:
            self._tokens.pop()
        return found

    def _argument(self) -> str:
        if self._tokens and self._tokens[-1].isspace():
            self._tokens.pop()
        return self._term().text.strip() if self._tokens else ""

    def _term(self) -> _Term:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise _TooDeep
        term = self._read(self._tokens.pop())
        self._depth -= 1
        return term

    def _read(self, token: str) -> _Term:
        if token.isspace() or token in ("~", "\\,", "\\:", "\\;"):
            return _SPACE
        if token == "{":
            terms = self._terms("}")
            return terms[0] if len(terms) == 1 else _Term(_written(terms))
        if token.startswith("\\") and token[1:] in _WRAPPERS and self._tokens:
            return self._term()
        if token in _SCRIPTS:
            return self._script(token)
        if token == "&":
            return _Term(_NEXT_CELL if self._in_matrix else " ")
        if token == "\\\\":
            return _Term("\n")
        if token.startswith("\\begin{"):
            return _Term(self._environment(token.removeprefix("\\begin{").removesuffix("}")))
        if token in ("\\frac", "\\dfrac", "\\tfrac", "\\cfrac"):
            text = f"{_bracketed(self._argument(), _FACTOR)}/{_bracketed(self._argument(), _FACTOR)}"
            return _Term(text, f"({text})", is_fraction=True)
        if token == "\\sqrt":
            return self._root()
        return _Term(self._command(token[1:]) if token.startswith("\\") else token)

    def _script(self, mark: str) -> _Term:
        script, small = self._argument(), _SCRIPTS[mark]
        if mark == "^" and script in _RAISED_ALREADY:
            return _Term(_RAISED_ALREADY[script])
        if script and all(char in small or char == " " for char in script):
            return _Term("".join(small.get(char, "") for char in script))
        return _Term(mark + _bracketed(script, _ATOM), f"{mark}({script})") if script else _Term(mark)

    def _root(self) -> _Term:
        degree = self.sequence("]") if self._skip("[") else ""
        radicand = self._argument()
        if degree not in _ROOTS:
            return _Term(f"({_bracketed(radicand, _ATOM)}^(1/{_bracketed(degree, _ATOM)}))")
        return _Term(_ROOTS[degree] + _bracketed(radicand, _ATOM), f"{_ROOTS[degree]}({radicand})")

    def _environment(self, name: str) -> str:
        if name == "array":
            self._argument()  # the columns' alignment
        outer, self._in_matrix = self._in_matrix, name in _MATRICES
        rows = [row for row in self.sequence(f"\\end{{{name}}}").split("\n") if row.strip()]
        self._in_matrix = outer
        if name not in _MATRICES:
            return "\n".join(rows)
        lines = (", ".join(cell.strip(" ,") for cell in row.split(_NEXT_CELL)) for row in rows)
        return _MATRICES[name][0] + "; ".join(lines) + _MATRICES[name][1]

    def _words(self) -> str:
        """The argument of \\text, in which spaces count and ^ and _ are themselves."""
        words = []
        while self._tokens and not self._skip("}"):
            words.append(self._tokens.pop() if self._next_is("^", "_", "&") else self._term().text)
        return "".join(words)

    def _command(self, name: str) -> str:
        if name in _LAYOUT:
            if name in ("left", "right"):
                self._skip(".")
            return ""
        if name in _WORDS and self._skip("{"):
            return self._words()
        if name in _FUNCTIONS:
            return name if self._next_is("(", "^", "_", "\\left") else f"{name} "
        if name in _ACCENTS:
            base = self._argument()
            is_simple = len(base) == 1 or (name == "overline" and base.isalnum())
            return "".join(char + _ACCENTS[name] for char in base) if is_simple else f"{name}({base})"
        match name:
            case "binom" | "dbinom" | "tbinom":
                return f"C({self._argument()}, {self._argument()})"
            case "pmod":
                return f" (mod {self._argument()})"
            case "mathbb":
                return self._argument().translate(_NUMBER_SETS)
            case "overrightarrow":
                return f"vec({self._argument()})"
            case "phantom" | "hphantom" | "vphantom" | "hspace":
                self._argument()  # takes up room and shows nothing
                return " "
            case "tag":
                return f" ({self._argument()})"
            case "not":
                return self._argument() + "\u0338"
        if sign := _known_symbols().get(name):
            return f" {sign} " if sign in _SPACED else sign
        return self._unknown(name)

    def _unknown(self, name: str) -> str:
        text = f"\\{name}"
        while self._skip("{"):
            text += "{" + self.sequence("}") + "}"
        return text
