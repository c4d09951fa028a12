"""The author revises once, as much as it must, and the revision is checked like the draft."""

from dataclasses import replace

from agent.checks.findings import Finding
from agent.checks.queries import relied_on
from agent.errors import ModelError
from agent.prompts import querying, texts
from agent.strategies.author import Author
from agent.strategies.checking.case import Case, evidence_of
from agent.strategies.checking.examining import examine_again
from agent.strategies.checking.settling import dismissing
from agent.strategies.work import OutOfBudget, Work

_MOST_FINDINGS = 20


async def revise(draft: Case, author: Author, work: Work) -> Case:
    """The draft comes back, in dispute, if the revision fails or is no better."""
    if not (draft.wrong or draft.overruled_by or draft.two_meanings):
        return draft
    unrevised = draft.on(disputed=True)
    try:
        text = await author.revise(faults_told(draft), draft.evidence.results if draft.overruled_by else ())
    except (ModelError, OutOfBudget) as error:
        work.excuse(error)
        return unrevised
    if text.strip() == draft.reply.strip():
        return unrevised

    own = await evidence_of(author)
    sources = tuple(dict.fromkeys((*own.sources, *draft.evidence.sources)))
    is_set_aside = draft.matches is False and not (draft.overruled_by or draft.two_meanings)
    evidence = replace(own, sources=sources, check=None if is_set_aside else draft.evidence.check)
    revision = await examine_again(Case.open(text, evidence, author.used), draft, work)
    revision = dismissing(revision, [each for each in revision.wrong if _is_let_stand(each, draft, work)])
    if not await _is_better(revision, draft, work):
        return unrevised
    return _carrying_over(replace(revision, draft=draft), draft)


def faults_told(draft: Case) -> str:
    lines = [texts.FINDING.format(claim=each.check.claim, evidence=each.check.evidence) for each in draft.wrong]
    lines = list(dict.fromkeys(lines))[:_MOST_FINDINGS]
    if draft.overruled_by:
        lines.append(draft.overruled_by.text)
    if draft.breaks:
        lines.append(texts.BREAKS.format(clues="; ".join(draft.breaks)))
    if draft.two_meanings and draft.evidence.check:
        results = "\n".join(map(str, draft.evidence.results))
        lines.append(texts.COMPUTED_APART.format(program=draft.evidence.check.code, results=results))
        lines.append(texts.TWO_MEANINGS.format(why=draft.two_meanings))
    if lines and (check := draft.evidence.check) and check.queries:
        lines.append(querying.ASKED_APART.format(queries="\n".join(map(str, relied_on(check.queries, [check.code])))))
    return "\n".join(lines)


def _is_let_stand(doubt: Finding, draft: Case, work: Work) -> bool:
    """What has been settled once is not raised again, and a model that cannot judge makes nothing wrong."""
    if not (work.tools.settles or doubt.is_proven) or (draft.two_meanings and doubt.by_result):
        return True
    return doubt.sentence in draft.let_stand


async def _is_better(revision: Case, draft: Case, work: Work) -> bool:
    if draft.stated and draft.evidence.check and not (revision.stated or revision.grounds.computed):
        return False
    if draft.overruled_by and draft.evidence.check:
        return bool(revision.matches or (not revision.stated and revision.grounds.computed))
    if draft.overruled_by:
        return await work.same(revision.stated or "", str(draft.overruled_by.answer), draft.question)
    if draft.matches and revision.matches is False:
        return False
    was_checked = revision.reading or not draft.reading
    has_substance = revision.findings or not any(each.verdict.confirmed for each in draft.findings)
    return bool(was_checked and has_substance) and (len(revision.wrong) < len(draft.wrong) or bool(draft.two_meanings))


def _carrying_over(revision: Case, draft: Case) -> Case:
    """What was settled of the draft's answer holds for the revision too."""
    revision = replace(revision, queries_differ=draft.queries_differ)
    if any(each.check.about == "test" for each in draft.wrong):  # its author has now seen the tests
        revision = revision.on(code_passed=False)
    if draft.overruled_by:
        vote = draft.grounds.agreement
        return revision.on(agreement=vote, computed=False) if vote else revision
    if draft.matches is not False:
        return revision
    revision = replace(revision, remark=draft.remark, rivals=draft.rivals, two_meanings=draft.two_meanings)
    return replace(revision, grounds=replace(draft.grounds, read=revision.grounds.read))
