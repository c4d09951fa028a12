"""The figures of docs/library.md.

    python -m benchmarks.library filings PATH/TO/financebench --keep /tmp/bench
    python -m benchmarks.library xquad PATH/TO/xquad --keep /tmp/bench
    python -m benchmarks.library unrelated PATH/TO/gsm8k/test.jsonl --keep /tmp/bench
    python -m benchmarks.library reading PATH/TO/financebench --keep /tmp/bench
    python -m benchmarks.library speed PATH/TO/financebench --keep /tmp/bench

Documents go through the real readers into a real library. `--keep` is a folder for that library and for the vectors
made so far, which take minutes. `unrelated` and `speed` use what `filings` and `xquad` left there.
"""

import argparse
import asyncio
import json
import os
import resource
import shelve
import statistics
import tempfile
import time
from contextlib import aclosing
from itertools import cycle
from pathlib import Path

import numpy as np

from agent.materials.passages.corpus import search
from agent.materials.passages.local import LocalEmbedder
from bots.service.audience import Audience
from bots.service.library.adding import add
from bots.service.library.library import Library
from storage.documents import NewDocument
from storage.sql.database import locate
from storage.store import open_store

TOP = 5
LARGE = 50_000  # pages
SMALL_TALK = [
    "Hi there, how are you?",
    "Thanks a lot!",
    "Good morning",
    "Who are you?",
    "Tell me a joke",
    "What is 17 * 23?",
    "What is 15% of 2,400?",
    "Which is larger, 9.8 or 9.11?",
    "Translate 'good luck' into French",
    "Write a haiku about autumn",
    "That was helpful, see you tomorrow",
    "Reverse a list in Python",
    "你好，最近怎么样？",
    "谢谢你",
    "37 乘以 48 等于多少？",
    "讲个笑话吧",
]


class Remembering:
    """The default embedder, asked once for each text."""

    name, floor, at_hand = LocalEmbedder.name, LocalEmbedder.floor, True

    def __init__(self, embedder, known):
        self.embedder, self.known = embedder, known

    async def embed(self, texts):
        if new := [text for text in texts if text not in self.known]:
            self.known.update(zip(new, await self.embedder.embed(new), strict=True))
        return np.stack([self.known[text] for text in texts])


class Bench:
    def __init__(self, store, embedder):
        self.store, self.embedder = store, embedder
        self.library = Library(store, embedder, None, print)

    async def found(self, scope, query, *, meaning, choosy=False):
        corpus = await self.library.corpus(Audience(scope))
        return (await search([corpus], query, self.embedder if meaning else None, TOP, choosy=choosy)).sources

    async def report(self, title, cases):
        """A case is a scope, a question, and the (document, page) pairs that answer it."""
        counts = []
        for meaning, choosy in ((False, False), (True, False), (True, True)):
            hits = 0
            for scope, question, wanted in cases:
                sources = await self.found(scope, question, meaning=meaning, choosy=choosy)
                hits += any((source.title, source.page) in wanted for source in sources)
            counts.append(f"{hits} ({hits / len(cases):.1%})")
        print(f"{title}, of {len(cases)}: words {counts[0]}, fused {counts[1]}, unasked {counts[2]}", flush=True)


def questions_on_filings(folder):
    lines = (folder / "data" / "financebench_open_source.jsonl").read_text("utf-8").splitlines()
    for row in map(json.loads, lines):
        if (folder / "pdfs" / (name := f"{row['doc_name']}.pdf")).exists():
            yield name, row["question"], {(name, each["evidence_page_num"] + 1) for each in row["evidence"]}


async def copy(documents, document, scope, name):
    """Saves reading and embedding it again."""
    (row,) = await documents.indexes([document.id])
    new = NewDocument(scope, name, document.digest, None, False, document.pages, document.unread)
    stored = await documents.put(new, await documents.contents(document.id), row.words)
    await documents.set_vectors(stored.id, row.embedder, row.vectors)


async def filings(bench, folder):
    documents = bench.store.documents
    for path in sorted((folder / "pdfs").glob("*.pdf")):
        await add(documents, "filings", path.name, path)
    await bench.library.embed()
    for document in (kept := await documents.in_scope("filings")):
        await copy(documents, document, document.name, document.name)
    cases = list(questions_on_filings(folder))
    await bench.report("Within its filing", cases)
    pages = sum(document.pages for document in kept)
    await bench.report(f"In all {len(kept)} filings, {pages:,} pages", [("filings", *case[1:]) for case in cases])


async def xquad(bench, folder):
    """Each paragraph is a file, named by its number."""
    questions = {"en": [], "zh": []}
    with tempfile.TemporaryDirectory() as scratch:
        for language, asked in questions.items():
            articles = json.loads((folder / f"xquad.{language}.json").read_bytes())["data"]
            for number, paragraph in enumerate(each for article in articles for each in article["paragraphs"]):
                (path := Path(scratch, f"p{number}.txt")).write_text(paragraph["context"], "utf-8")
                await add(bench.store.documents, language, name := f"#{number:06}.txt", path)
                asked += [(each["question"], {(name, None)}) for each in paragraph["qas"]]
    await bench.library.embed()
    for asked, text in (("en", "en"), ("zh", "zh"), ("zh", "en")):
        await bench.report(f"Questions in {asked}, text in {text}", [(text, *case) for case in questions[asked]])


async def unrelated(bench, gsm8k):
    sums = [json.loads(line)["question"] for line in gsm8k.read_text("utf-8").splitlines()[-100:]]
    for scope in ("filings", "en"):
        for title, queries in (("Small talk", SMALL_TALK), ("Word problems", sums)):
            counts = [
                sum([not await bench.found(scope, query, meaning=meaning, choosy=True) for query in queries])
                for meaning in (False, True)
            ]
            print(f"{title} that bring nothing from {scope}, of {len(queries)}: words {counts[0]}, fused {counts[1]}")


async def large_library(bench):
    """Copies of the filings, so that every word is as common as it really is."""
    documents = bench.store.documents
    pages = sum(document.pages for document in await documents.in_scope("large"))
    originals = cycle(await documents.in_scope("filings"))
    while pages < LARGE:
        await copy(documents, document := next(originals), "large", f"{pages} {document.name}")
        pages += document.pages
    return pages


async def reading(bench, folder):
    """In CPU time, the reader's own process included, which other work on the machine hardly changes."""
    for name in ("3M_2022_10K.pdf", "AMERICANEXPRESS_2022_10K.pdf"):
        began = sum(os.times()[:4])
        added, _ = await add(bench.store.documents, "timed", name, folder / "pdfs" / name)
        assert await bench.found("timed", "net income", meaning=False)
        print(f"A filing of {added.pages} pages is searchable after {sum(os.times()[:4]) - began:.2f} s of CPU time")
        await bench.store.documents.remove(added.id)


async def speed(bench, folder):
    documents, pages = bench.store.documents, await large_library(bench)
    bench = Bench(bench.store, bench.embedder.embedder)  # each query is really embedded
    filing = min(await documents.in_scope("filings"), key=lambda document: abs(document.pages - 250))
    began = time.perf_counter()
    added, _ = await add(documents, "timed", filing.name, folder / "pdfs" / filing.name)
    assert await bench.found("timed", "net income", meaning=False)
    print(f"A filing of {filing.pages} pages is searchable after {time.perf_counter() - began:.1f} s")
    await bench.library.embed()
    print(f"and by meaning after {time.perf_counter() - began:.1f} s")
    await documents.remove(added.id)

    seconds = []
    for _, question, _ in questions_on_filings(folder):
        began = time.perf_counter()
        await bench.found("large", question, meaning=True)
        seconds.append(time.perf_counter() - began)
    first, *rest = seconds
    median, slowest = statistics.median(rest) * 1000, max(rest) * 1000
    print(f"A search in {pages:,} pages: median {median:.0f} ms, slowest {slowest:.0f} ms")
    print(f"The first, which loads the index: {first:.1f} s")
    print(f"Peak memory, without the embedder: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


async def main():
    measures = {measure.__name__: measure for measure in (filings, xquad, unrelated, reading, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep", type=Path, required=True)
    arguments = parser.parse_args()
    async with open_store(locate(arguments.keep, None)) as store, aclosing(LocalEmbedder(print)) as embedder:
        with shelve.open(str(arguments.keep / "vectors")) as known:
            await measures[arguments.measure](Bench(store, Remembering(embedder, known)), arguments.data)


if __name__ == "__main__":
    asyncio.run(main())
