"""An equation of Word or PowerPoint on one line, such as "fee=(balance×17)/365"."""

import re

from agent.materials.documents.office.elements import Element, name_of, value_of

_FORMS = {
    "f": "{num}/{den}",
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "sPre": " _{sub}^{sup} {e}",
    "limLow": "{e}_{lim} ",
    "limUpp": "{e}^{lim} ",
    "func": "{fName} {e}",
}
_SEPARATORS = {"m": "; ", "mr": ", ", "eqArr": "; ", "oMathPara": "; "}
_ONE_TERM = re.compile(r"[\d.,]+%?|[^\W\d]+|\([^()]*\)")


def equation(element: Element) -> str:
    name = name_of(element)
    if name == "t":
        return str(element.text or "")
    if name == "del":
        return ""
    parts = [(name_of(child), equation(child)) for child in element if not name_of(child).endswith("Pr")]
    named = {key: text if _ONE_TERM.fullmatch(text) else f"({text})" for key, text in parts if text}
    if name in _FORMS:
        written = re.sub(r"\{(\w+)\}", lambda place: named.get(place[1], ""), _FORMS[name])
        return f"({written})" if _has_neighbour(element) else written
    if name == "rad":
        return f"({named.get('e', '')}^(1/{named['deg']}))" if "deg" in named else f"√({dict(parts).get('e', '')})"
    if name == "nary":
        limits = "".join(sign + named[key] for sign, key in (("_", "sub"), ("^", "sup")) if key in named)
        return f"{value_of(element, 'naryPr', 'chr') or '∫'}{limits} {named.get('e', '')}"
    if name == "d":
        usual = {"begChr": "(", "sepChr": "|", "endChr": ")"}
        start, between, end = (usual[key] if (sign := value_of(element, "dPr", key)) is None else sign for key in usual)
        return start + between.join(text for _, text in parts) + end
    return _SEPARATORS.get(name, "").join(text for _, text in parts)


def _has_neighbour(element: Element) -> bool:
    """Whether a figure or a letter touches it, as in 2½."""
    before, after = element.getprevious(), element.getnext()
    touching = ("" if before is None else "".join(before.itertext()).strip()[-1:]) + (
        "" if after is None else "".join(after.itertext()).strip()[:1]
    )
    return any(map(str.isalnum, touching))
