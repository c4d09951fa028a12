"""The code that a reply hands over: does it run, and give what it is said to give?"""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agent.checks.code import words
from agent.checks.code.blocks import Block, Definition, definitions, parsed, python_in, reply_blocks, statements
from agent.checks.code.examples import Example, examples_in, is_test, tests_in
from agent.checks.code.printing import agree, commented, output_block
from agent.checks.code.running import CodeRun, Report, Run, is_volatile, known_want, reads_surroundings, try_out
from agent.text.language import Language
from agent.types import Check, Verdict

_CONTEXT = Definition | ast.Import | ast.ImportFrom | ast.Assign | ast.AnnAssign
_WHOLE = re.compile(r"^(?:def|class|import|from) ", re.M)
# A gap left for the reader, or syntax that is newer than our Python may be.
_EXCUSED = re.compile(r"\.\.\.|…|<\w[\w -]*>|^\s*(?:type \w+|(?:def|class) \w+\[)|\b[ft][\"']|:\s*#.*\s*\Z", re.M)

Finding = tuple[Verdict, str]


@dataclass(frozen=True, slots=True)
class _Piece:
    code: str
    claim: str
    output: str | None  # that the reply says it prints


async def check_delivered(reply: str, question: str, run: Run, tests: str, language: Language) -> list[Check]:
    blocks, asked = reply_blocks(reply), python_in(question)
    checks = [
        _not_run(_claim(block.code), words.OTHER_LANGUAGE(language, label=block.label), language)
        for block in blocks
        if block.is_foreign and not _is_quoted(block.code, question)
    ]
    pieces = []
    for piece in _pieces(blocks, question, asked):
        if why := known_want(piece.code, language) or (_is_fragment(piece.code) and words.FRAGMENT(language)):
            checks.append(_not_run(piece.claim, why, language))
        else:
            pieces.append(piece)
    if not pieces:
        return checks

    programs = [piece.code for piece in pieces]
    defined = definitions(programs)
    examples = [
        *examples_in(question, "question", defined),
        *examples_in(reply, "reply", defined),
        *(Example("reply", "statement", f"{name}()") for name, node in defined.items() if is_test(node)),
        *(test for code in python_in(tests) or [tests] for test in tests_in(code, "test", defined)),
    ]
    context = [ast.unparse(node) for code in asked for node in statements(code) if isinstance(node, _CONTEXT)]
    trial = await try_out(run, context, programs, examples, language)
    return [*_Judge(pieces, examples, trial, reply, question, language).checks(), *checks]


@dataclass(frozen=True)
class _Judge:
    pieces: Sequence[_Piece]
    examples: Sequence[Example]
    trial: CodeRun
    reply: str
    question: str
    language: Language

    def checks(self) -> Iterator[Check]:
        """One for the code as a whole, one for each block that could not run, and one for the checker's tests."""
        claim = self._claim()
        findings = [(piece.claim, finding) for piece, report in self._blocks() for finding in self._run(piece, report)]
        findings = [(claim, finding) for finding in self._tried("question", "reply")] + findings
        if self.trial.cut_short:
            findings.append((claim, self._not_run(self.trial.cut_short)))
        if wrong := next(((at, finding) for at, finding in findings if finding[0] is Verdict.WRONG), None):
            yield Check(wrong[0], *wrong[1], "code")
            return
        tested = list(self._tried("test"))
        failed = next((finding for finding in tested if finding[0] is Verdict.WRONG), None)
        if passed := self._passed(with_tests=not failed):
            yield Check(claim, Verdict.RAN, passed, "code")
        elif not findings and not failed:
            yield Check(claim, *(tested[0] if tested else self._without_examples()), "code")
        # A demonstration that asks for input takes nothing from a function that passed its examples.
        asks = self._not_run(words.WANTS["NeedsInput"](self.language))
        for at, finding in dict(reversed(findings)).items():
            if not (passed and finding == asks):
                yield Check(at, *finding, "code")
        if failed:
            yield Check(claim, *failed, "test")

    def _blocks(self) -> Iterator[tuple[_Piece, Report]]:
        return zip(self.pieces, self.trial.blocks, strict=False)

    def _claim(self) -> str:
        """The definition that the examples call, as it stands in the reply."""
        calls = " ".join(example.source for example in self.examples)
        headings = [line for piece in self.pieces for line in re.finditer(r"^(?:def|class) (\w+).*", piece.code, re.M)]
        called = [line[0].strip() for line in headings if f"{line[1]}(" in calls and line[0].strip() in self.reply]
        return called[-1] if called else self.pieces[0].claim

    def _run(self, piece: _Piece, report: Report) -> Iterator[Finding]:
        if report.outcome == "passed":
            for said, printed in self._outputs(piece, report):
                if not agree(said, printed):
                    said, printed = (" ⏎ ".join(text.strip().splitlines())[:200] for text in (said, printed))
                    yield Verdict.WRONG, words.PRINTS_INSTEAD(self.language, printed=printed, said=said)
        elif want := report.want(self.language):
            yield self._not_run(want)
        elif "NameError" in report.kinds and "UnboundLocalError" not in report.kinds:
            yield self._not_run(words.UNDEFINED(self.language, name=report.name))
        elif reads_surroundings(piece.code):
            yield self._not_run(words.NEEDS_SYSTEM(self.language))
        elif re.search("outside (?:async )?(?:function|loop)|not properly in loop", report.error):
            yield self._not_run(words.FRAGMENT(self.language))
        else:
            line = "".join(piece.code.split("\n")[report.line - 1 : report.line]).strip()
            verdict = Verdict.UNCONFIRMED if self._is_meant(report, line) else Verdict.WRONG
            yield verdict, words.CRASHES(self.language, error=report.error, line=line)

    def _is_meant(self, report: Report, line: str) -> bool:
        """A reply may show a failure on purpose, and then it says so."""
        told = re.sub(r"\b(?:raise|except) \(?[\w, ]+", "", self.reply)
        marked = re.search(r"#.*(?:error|fail|raise|wrong|bug|错|异常)", line, re.I)
        return bool(marked) or any(kind in told for kind in report.kinds[:1])

    def _outputs(self, piece: _Piece, report: Report) -> Iterator[tuple[str, str]]:
        if not any(is_volatile(other.code) for other in self.pieces):
            yield from commented(piece.code, report)
            if piece.output and 0 < len(report.printed) < 4000:
                yield piece.output, report.printed

    def _tried(self, *origins: str) -> Iterator[Finding]:
        broken = any(report.outcome != "passed" for report in self.trial.blocks)
        for example, report in zip(self.examples, self.trial.examples, strict=False):
            if example.origin not in origins:
                continue
            call, who = (
                " ".join((report.call or example.source).split())[:200],
                words.SAYS[example.origin](self.language),
            )
            if report.outcome == "unfit" and example.origin == "question" and example.expected and not broken:
                yield Verdict.UNCONFIRMED, words.UNFIT(self.language, call=call)
            elif report.outcome != "failed":
                continue
            elif want := report.want(self.language):
                yield self._not_run(want)
            elif "NameError" in report.kinds and (broken or re.search(rf"\b{report.name}\b", self.question)):
                yield self._not_run(words.UNDEFINED(self.language, name=report.name))
            elif report.error:
                yield Verdict.WRONG, words.RAISES(self.language, call=call, who=who, error=report.error)
            else:
                wanted = " ".join((report.wanted or example.expected or example.raises).split())[:200]
                chance = any(re.search(r"\b(?:random|secrets|uuid|now|today)\b", piece.code) for piece in self.pieces)
                verdict = Verdict.UNCONFIRMED if chance else Verdict.WRONG
                yield verdict, words.GIVES(self.language, call=call, got=report.got, who=who, wanted=wanted)

    def _passed(self, with_tests: bool) -> str | None:
        tried = zip(self.examples, self.trial.examples, strict=False)
        passes = {
            (example.source, example.expected): example.origin
            for example, report in reversed(list(tried))
            if report.outcome == "passed"
        }
        counts = Counter[str](passes.values())
        for piece, report in self._blocks():
            if report.outcome == "passed":
                asserts = sum(isinstance(node, ast.Assert) for node in statements(piece.code))
                counts["reply"] += asserts + len(list(self._outputs(piece, report)))
        if not with_tests:
            del counts["test"]
        parts = [
            phrase(self.language, count=counts[origin]) for origin, phrase in words.COUNTED.items() if counts[origin]
        ]
        if not parts or self.trial.cut_short or any(self._tried("question", "reply")):
            return None
        return words.PASSED(self.language, what=words.AND(self.language).join(parts))

    def _without_examples(self) -> Finding:
        """Defining a function is not running it."""
        nodes = [node for piece in self.pieces for node in statements(piece.code)]
        defines = any(isinstance(node, Definition) for node in nodes)
        if defines and not any(report.printed for report in self.trial.blocks):
            return self._not_run(words.NO_EXAMPLES(self.language))
        return Verdict.RAN, words.RAN(self.language)

    def _not_run(self, why: str) -> Finding:
        return Verdict.UNCONFIRMED, words.NOT_RUN(self.language, why=why)


def _pieces(blocks: Sequence[Block], question: str, asked: Sequence[str]) -> Iterator[_Piece]:
    for place, block in enumerate(blocks):
        if block.is_python and not block.is_session and not _is_quoted(block.code, question):
            yield _Piece(_completed(block, asked), _claim(block.code), output_block(blocks[place + 1 :]))


def _completed(block: Block, asked: Sequence[str]) -> str:
    """A bare body finishes the function that the question began."""
    begun = statements(asked[-1])[-1:] if asked and block.code.lstrip("\n")[0] in " \t" else []
    if begun and isinstance(stub := begun[0], ast.FunctionDef) and all(isinstance(n, ast.Expr) for n in stub.body):
        whole = f"{ast.unparse(stub)}\n{block.code}"
        if parsed(whole) and stub.name not in definitions([block.program]):
            return whole
    return block.program


def _is_quoted(code: str, question: str) -> bool:
    """The asker's own code, shown again, is not the reply's work."""
    lines = [re.sub(r"\s+#.*", "", line).rstrip() for line in code.splitlines() if not line.lstrip().startswith("#")]
    return "\n".join(filter(None, lines)) in "\n".join(filter(None, map(str.rstrip, question.splitlines())))


def _is_fragment(code: str) -> bool:
    return not parsed(code) and (not _WHOLE.search(code) or bool(_EXCUSED.search(code)))


def _claim(code: str) -> str:
    lines = [line.strip() for line in code.splitlines() if line.strip()]
    telling = (line for line in lines if not line.startswith(("#", "import ", "from ", "@", "//")))
    return next(telling, lines[0])[:120]


def _not_run(claim: str, why: str, language: Language) -> Check:
    return Check(claim, Verdict.UNCONFIRMED, words.NOT_RUN(language, why=why), "code")
