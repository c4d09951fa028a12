"""Whether our own readers of text take linear time, on runs of awkward fragments.

    python -m benchmarks.linear [--mixes N] [--seed N]

Each run is read at one length and, if that was slow, at four times the length. Linear time is a growth of about 4, and
quadratic time of 16. Times are this process's CPU time. The exit code is 1 if anything grew more than eightfold.
"""

import argparse
import gc
import random
import sys
import time
from contextlib import suppress

from agent.checks.code import has_python, signatures
from agent.checks.evidence import Evidence
from agent.checks.figures import has_figures
from agent.checks.finishing.closing import answer_first
from agent.checks.looking_up import looked_up
from agent.checks.reading import Reading
from agent.checks.sentences import sentences_of
from agent.checks.verdicts import findings_of
from agent.errors import MulloverError
from agent.materials.links.finding import pasted_links
from agent.prompts import layout
from agent.strategies.attempts import Attempt
from agent.strategies.fenced_programs import code_in
from agent.text.language import language_of
from agent.tools.results import printed_results
from agent.types import Question, Source
from bots.core.commands import split_command
from bots.core.commands.team.feedback import DEPENDS_ON_THE_DAY
from bots.core.delivery.markup import readable
from bots.core.delivery.reply import Reply
from bots.service.evals.command import arguments
from bots.slack import render as slack
from bots.slack.incoming import text as slack_text
from bots.telegram import render as telegram
from tests.fakes.texts import FRAGMENTS, RUNS, trace_of

LENGTH = 6000
WORTH_GROWING = 0.02  # seconds; anything quadratic takes longer than this
MOST_GROWTH = 8


def as_messages(text):
    reply = Reply(text, "Checked", trace_of(text[:500]))
    return telegram.render(reply), slack.render(reply)


def as_slack_text(text):
    bare = slack_text.with_ids(slack_text.without_mention(text, "U123"))
    return slack_text.mentions_others(text, "U123"), slack_text.readable(bare, {})


def as_command(text):
    split_command(f"/ask{text}")
    DEPENDS_ON_THE_DAY.search(text)
    with suppress(MulloverError):
        arguments.parse(arguments.split(text))
    with suppress(MulloverError):
        arguments.parse(["--model", text])


def as_question(text):
    question = Question(text, language_of(text))
    return layout.drafting(question, (), tools=True), has_figures(text), pasted_links(text)


def as_reply(text):
    Attempt.read(text, Question("Which?", "en"))
    Attempt.read(text, Question("Which?", "en", options=("one", "two")))
    return answer_first(text, headline=True), has_python(text), signatures(text), code_in(text)


def as_claims(text):
    evidence, sentences = Evidence(Question(text, "en"), sources=(Source("page", "", text),)), sentences_of(text)
    claims = [{"s": number, "is": "ok", "by": f"E{number}"} for number in range(1, len(sentences) + 1)]
    findings_of([Reading.model_validate({"claims": claims})], sentences, evidence, None)
    return looked_up(sentences, evidence), printed_results(text)


def seconds(reader, run, length):
    text = run * (length // len(run)) + "x"
    started = time.process_time()
    reader(text)
    return time.process_time() - started


def growth(reader, run):
    if seconds(reader, run, LENGTH) < WORTH_GROWING:
        return None
    return seconds(reader, run, 4 * LENGTH) / seconds(reader, run, LENGTH)


def main(mixes, seed):
    dice = random.Random(seed)
    mixed = ["".join(dice.choices(FRAGMENTS, k=dice.randint(2, 5))) for _ in range(mixes)]
    readable(r"\(\alpha\)")  # loads the table of symbols
    gc.disable()  # a collection would be charged to whichever run it fell in
    worst = 0
    for reader in (readable, as_messages, as_slack_text, as_command, as_question, as_reply, as_claims):
        runs = [*RUNS, *FRAGMENTS, *(mixed[::10] if reader in (as_messages, as_claims) else mixed)]
        grown = sorted(((times, run) for run in runs if (times := growth(reader, run))), reverse=True)
        gc.collect()
        slowest = ", ".join(f"{times:.1f} for {run!r}" for times, run in grown[:8]) or "none was slow enough to grow"
        print(f"{reader.__name__}: {len(runs)} runs; greatest growth: {slowest}", flush=True)
        worst = max([worst, *(times for times, _ in grown)])
    return worst > MOST_GROWTH


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mixes", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    sys.exit(main(**vars(parser.parse_args())))
