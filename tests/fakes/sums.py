"""A dataset of sums, and a model script that can do them."""

import json
import re

from agent.prompts import texts
from tests.fakes.model import Hang, checking, is_check, prompt_of
from tests.fakes.readings import rules


def sums(count, **fields):
    """JSON Lines. Item n asks for n + 1000."""
    rows = ({"id": f"q{n}", "question": f"What is {n} + 1000?", "answer": n + 1000, **fields} for n in range(count))
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def number_in(body):
    """Which item a request is about; None for any other request."""
    match = re.search(r"What is (\d+) \+ 1000", prompt_of(body))
    return match and int(match[1])


class Adder:
    """Answers rightly, except with `instead[n]` for item n, and hangs from item `hang_from` on."""

    def __init__(self, instead=None, hang_from=None):
        self.instead = instead or {}
        self.hang_from = hang_from
        self.asked = []

    def __call__(self, body):
        number = number_in(body)
        if number is None:
            return "The final answer is 42."
        if texts.REVISE[:40] in prompt_of(body):
            return f"The final answer is {number + 1000}."
        if texts.SETTLER in prompt_of(body):
            return rules("reply")
        if is_check(body):
            return checking(body, f"{number} + 1000")
        self.asked.append(number)
        if self.hang_from is not None and number >= self.hang_from:
            return Hang()
        return self.instead.get(number, f"The final answer is {number + 1000}.")
