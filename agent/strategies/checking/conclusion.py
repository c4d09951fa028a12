"""From an examined reply to the answer that a person reads. Code may add a line above the prose, and never edits it."""

from collections.abc import Sequence
from dataclasses import replace

from agent.checks.evidence import Evidence, Line, Origin
from agent.checks.findings import Finding, checks_of, claims_listed
from agent.checks.finishing.changes import changes
from agent.checks.finishing.citations import citation_of, lines_relied_on, listed
from agent.checks.finishing.closing import answer_first
from agent.checks.finishing.downloads import unlinked
from agent.checks.finishing.message_links import links_to, messages_behind, with_links, without_links
from agent.checks.quotes import is_in
from agent.checks.status import status_of
from agent.checks.tables import faults_in_tables
from agent.checks.verdicts import COMPUTES, plain
from agent.prompts import layout
from agent.steps import StepKind
from agent.strategies.checking.account import give_account
from agent.strategies.checking.case import Case
from agent.strategies.checking.checker import Solved
from agent.strategies.checking.settling import answer_of, values_of
from agent.strategies.work import Work
from agent.text.escaping import literal
from agent.text.language import Phrase
from agent.types import Answer, Attachment, Check, Citation, Question, Status, Verdict

_MOST_BASES = 2
_MOST_UNCLAIMED = 40  # sentences, in the trace

_INSTEAD = Phrase(
    "**{answer}** is what the check found. The reply below says otherwise.",
    "核对得出的答案是 **{answer}**，与下面的回复不同。",
)
_EITHER = Phrase(
    "**{stated}** or **{other}**: two ways of working it out disagree.",
    "**{stated}** 或 **{other}**：两种算法的结果不一致。",
)
_CORRECTION = Phrase("**Correction to what follows:** {evidence}", "**对以下内容的更正：**{evidence}")
_OUTVOTED = Phrase("other attempts reached {answer}", "其他几次作答得出 {answer}")
_CHANGED = Phrase("- {before} became {after}", "- {before} 改为 {after}")
_TWO_MEANINGS = Phrase("The question can be read in two ways.", "这个问题有两种理解。")
_INSTRUCTED = Phrase("By the standing instruction “{line}”", "依据长期指示“{line}”")
_UNWRITTEN = Phrase(
    "The model wrote no reply, so these are a program's results.", "模型没有写出回复，以上是程序的结果。"
)


def conclude(case: Case, work: Work, files: Sequence[Attachment] = ()) -> Answer:
    answer, corrections = verdicts_on(case, work), _corrections(case)
    if corrections:
        lines = (_CHANGED(work.language, before=literal(old), after=literal(new)) for old, new in corrections)
        work.note(StepKind.CORRECTED, "\n".join(lines))
    work.mark_as_reply(case.reply)
    answer = replace(
        answer,
        text=_text(case, _worth_listing(case, answer.status)),
        short=_short(case),
        files=tuple(files),
        remark=" ".join((*(note for file in files for note in file.notes), answer.remark)).strip(),
        corrections=corrections,
        results=tuple(map(str, case.evidence.results)) if answer.status is Status.CODE else (),
        draft=case.draft.reply if case.draft else "",
        faults=checks_of(_faults(case.draft)) if case.draft else (),
    )
    give_account(case, answer, work)
    return answer


def status_for(case: Case) -> Status:
    return status_of(_findings(case), case.grounds, incomplete=case.question.incomplete)


def verdicts_on(case: Case, work: Work) -> Answer:
    """All of an answer that does not depend on who wrote the text."""
    findings = _findings(case)
    status = status_of(findings, case.grounds, incomplete=case.question.incomplete)
    checks = checks_of([each for each in findings if not _only_repeats(each, case)])
    _note_claims(case, checks, work)
    basis = [case.two_meanings] if case.two_meanings else case.reading.basis if case.reading else []
    remark = _TWO_MEANINGS(work.language) if case.two_meanings else case.remark
    is_only_given = all(each.verdict is Verdict.GIVEN and not each.by_source for each in findings)
    return Answer(
        case.reply,
        case.stated,
        status,
        agreement=case.grounds.agreement if status is Status.AGREED else None,
        rivals=case.rivals if status is Status.DISPUTED else (),
        objection=case.objection,
        checkable=status is not Status.UNCHECKED or not is_only_given or bool(case.stated or remark),
        checks=checks,
        sources=(*map(citation_of, _worth_listing(case, status)), *_messages_cited(case)),
        remark=remark,
        basis=(*_instructions_cited(case)[:_MOST_BASES], *basis[:_MOST_BASES]),
    )


def results_alone(question: Question, solved: Solved) -> Case:
    evidence = Evidence(question, check=solved.program)
    value = values_of(evidence.results)
    lines = (
        *(literal(str(result)) for result in evidence.results),
        f"{layout.closing_line(question)} {literal(value)}",
    )
    return Case("\n\n".join(lines), value, evidence, remark=_UNWRITTEN(question.language))


def _findings(case: Case) -> list[Finding]:
    sound = (each for each in case.findings if each.verdict is not Verdict.WRONG)
    return [*faults_in_tables(case.evidence, case.findings), *sound, *_faults(case)]


def _only_repeats(finding: Finding, case: Case) -> bool:
    """The closing line is no further statement, where the reply has already given that answer."""
    closing = case.on_its_answer
    if not (finding in closing and finding.verdict.confirmed and finding.check.about == "statement"):
        return False
    others = (each for each in case.findings if each.verdict.confirmed and each not in closing)
    return any(is_in(case.stated or "", each.check.claim) for each in others)


def _faults(case: Case) -> list[Finding]:
    """What is wrong. An answer that was overruled is so by code's own comparison, whatever the reading said of it."""
    if not case.overruled_by:
        return case.wrong
    language, results = case.question.language, "; ".join(map(str, case.evidence.results))
    evidence = COMPUTES(language, results=results) if results else _OUTVOTED(language, answer=case.overruled_by.answer)
    answer = Finding(Check(case.stated or plain(case.reply), Verdict.WRONG, evidence, "answer"))
    return [answer, *(each for each in case.wrong if each not in case.on_its_answer)]


def _corrections(case: Case) -> tuple[tuple[str, str], ...]:
    if not (draft := case.draft):
        return ()
    found = list(changes(draft.wrong or _unconfirmed(draft), draft.sentences, case.sentences, case.question.language))
    if draft.stated and (short := _short(case)) and short != draft.stated:  # all that led to it has changed with it
        return ((draft.stated, short),)
    return tuple(dict.fromkeys(found))


def _unconfirmed(case: Case) -> list[Finding]:
    return [finding for finding in case.findings if finding.verdict is Verdict.UNCONFIRMED]


def _note_claims(case: Case, checks: Sequence[Check], work: Work) -> None:
    if checks:
        work.note(StepKind.CLAIMS, claims_listed(checks, work.language))
    claimed = {finding.sentence for finding in case.findings}
    if checks and case.reading and (unclaimed := [each for each in case.sentences if each not in claimed]):
        work.note(StepKind.NO_CLAIM, "\n".join(f"- {literal(plain(each))}" for each in unclaimed[:_MOST_UNCLAIMED]))


def _instructions_cited(case: Case) -> list[str]:
    lines = (line for each in case.findings if each.verdict.confirmed for line in each.lines)
    cited = dict.fromkeys(line.text for line in lines if line.material.origin is Origin.INSTRUCTIONS)
    return [_INSTRUCTED(case.question.language, line=text) for text in cited]


def _messages_cited(case: Case) -> list[Citation]:
    behind = messages_behind(case.findings, case.question.author).values()
    return list(dict.fromkeys(Citation(turn.author, turn.url, None, turn.text) for turns in behind for turn in turns))


def _worth_listing(case: Case, status: Status) -> list[Line]:
    """The inputs of a sum need no listing when they stand in a short file that the asker has just sent."""
    tables = {each.name for each in case.question.attachments if each.form == "table"}
    lines = [line for line in lines_relied_on(case.findings) if line.material.source.title not in tables]
    is_named = status is Status.SOURCES
    return [
        line for line in lines if is_named or line.material.source.page or line.material.source in case.evidence.sources
    ]


def _text(case: Case, lines: Sequence[Line]) -> str:
    question, lead = case.question, _lead(case)
    reply, behind = without_links(unlinked(case.reply)), messages_behind(case.findings, question.author)
    sources = listed(lines, case.evidence.sources, question.language) if lines else ""
    if not layout.keeps_closing_line(question):
        reply = answer_first(reply, headline=not (lead or case.grounds.disputed or case.two_meanings))
        parts = [lead, with_links(reply, behind), sources]
    else:
        if (short := _short(case)) != case.stated:  # a grader must find one answer
            reply = f"{layout.without_closing_line(reply, question)}\n\n{layout.closing_line(question)} {short}"
        parts = [lead, sources, links_to(turn for turns in behind.values() for turn in turns), reply]
    return "\n\n".join(filter(None, parts))


def _short(case: Case) -> str | None:
    """A revision that gives the checker's results may have left out the closing line."""
    overruled = case.overruled_by or (case.draft.overruled_by if case.draft and not case.stated else None)
    return overruled.answer if overruled else case.stated


def _lead(case: Case) -> str:
    """No message opens with an answer that was contradicted."""
    language = case.question.language
    if case.overruled_by:
        return _INSTEAD(language, answer=literal(str(case.overruled_by.answer)))
    if case.stated and case.matches is False and case.grounds.disputed:
        return _EITHER(language, stated=literal(str(case.stated)), other=literal(answer_of(case)))
    opening = [each for each in case.wrong if [each.sentence] == case.sentences[:1] or each in case.on_its_answer]
    return _CORRECTION(language, evidence=literal(opening[0].check.evidence)) if opening else ""
