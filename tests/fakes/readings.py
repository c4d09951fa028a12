"""Scripted readings. They find their numbers in the request, so a test names sentences and lines by words."""

import json
import re

_NUMBERED = re.compile(r"^([ERS]\d+) (.*)$", re.MULTILINE)


def numbered(prompt, letter):
    return {name: text for name, text in _NUMBERED.findall(prompt) if name[0] == letter}


def agreeing(prompt):
    """A reader that finds every sentence borne out, by all the results and the last lines of evidence."""
    by = " ".join([*numbered(prompt, "R"), *list(numbered(prompt, "E"))[-60:]])
    claims = [{"s": int(name[1:]), "is": "ok", "by": by} for name in numbered(prompt, "S")]
    return json.dumps({"claims": claims})


def claim(sentence, kind="ok", by=(), **more):
    """On each sentence with these words. `by` holds "R1", "S1", or words of a line of the evidence."""
    return {"s": sentence, "is": kind, "by": [by] if isinstance(by, str) else by, **more}


def reads(*claims, **whole):
    """A reader that makes these claims, and finds that the other sentences claim nothing."""

    def reply(prompt):
        lines, sentences = numbered(prompt, "E"), numbered(prompt, "S")

        def cited(words):
            return [words] if re.fullmatch(r"[RSE]\d+", words) else [name for name in lines if words in lines[name]]

        made = [
            each | {"s": int(name[1:]), "by": " ".join(line for words in each["by"] for line in cited(words))}
            for each in claims
            for name, text in sentences.items()
            if each["s"] in text
        ]
        none = [number for number in range(1, len(sentences) + 1) if all(each["s"] != number for each in made)]
        return json.dumps({"claims": made, "none": none, **whole})

    return reply


def rules(answer=None, wrong=(), why=""):
    """A second look. `wrong` are the numbers of the doubts that it upholds."""
    return "I have read both sides.\n" + json.dumps({"wrong": list(wrong), "answer": answer, "why": why})
