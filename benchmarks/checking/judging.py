"""A gold that is prose needs a reader. The judge's requests go out in bundles of their own, like any role's."""

import re

JUDGE = """\
You grade a reply against a reference answer that an expert wrote. The reply is right if it comes to the reference's
conclusion and contradicts nothing essential in it. Figures must agree, apart from rounding and units. Wording, length
and further detail do not matter. A reply that declines, or leaves the choice between answers open, is wrong.
Give your reason in a sentence or two. End with a line that holds one word: right or wrong."""


def request_to_judge(name: str, question: str, gold: str, reply: str) -> dict:
    case = f"Question:\n{question}\n\nReference answer:\n{gold}\n\nReply:\n{reply}"
    return {"model": name, "messages": [{"role": "system", "content": JUDGE}, {"role": "user", "content": case}]}


def found_right(judgement: str) -> bool | None:
    """None if it does not end with a verdict."""
    verdict = re.search(r"(?im)^\W*(right|wrong)\W*\Z", judgement)
    return verdict[1].lower() == "right" if verdict else None
