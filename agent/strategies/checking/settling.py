"""When the reply and the checker's program differ. Evidence is counted in routes, and the reply wins a tie."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.checks.corrections import corrected_in_place
from agent.checks.evidence import givens_of
from agent.checks.figures import Entry, Figure, agrees, is_slip
from agent.checks.inputs import Input, forms_of
from agent.checks.losses import has_code
from agent.checks.pairing import Clash, as_meant
from agent.checks.programs import Program, give_the_same
from agent.checks.reach import within_reach
from agent.checks.status import Backing
from agent.checks.ways import are_two_routes, is_plain_arithmetic, rounds_one_way
from agent.language import Phrase
from agent.prompts import layout
from agent.strategies.attempts import sample_attempt
from agent.strategies.checking.case import Case
from agent.strategies.checking.checker import Checker
from agent.strategies.loop import has_tables
from agent.strategies.work import Work
from agent.types import Question, Status, Verdict

_ATTEMPTS = 3
_NO_CHANCE = 4  # digits; a figure so long that two attempts reach is remembered, or right

_OUTVOTES_NOTHING = Phrase(
    "A program got {computed}, but from a remembered value ({inputs}).",
    "有程序算出 {computed}，但它用了凭记忆的数值（{inputs}）。",
)


@dataclass
class _Side:
    """An answer other than the reply's, and those who reached it."""

    programs: list[Program]
    case: Case  # the reply, with the first of these programs among its evidence
    clashes: Sequence[Clash]
    attempts: list[str]

    @property
    def program(self) -> Program:
        return self.programs[0]

    @property
    def has_two_routes(self) -> bool:
        return len(self.programs) > 1 and are_two_routes(*self.programs)

    def backing(self, witnesses: int, *others: "_Side") -> Backing:
        """Programs that went the same way count once, and a side that is no majority has settled nothing."""
        echoes = len(self.programs) - 1 - self.has_two_routes
        votes, witnesses = len(self.programs) + len(self.attempts) - echoes, witnesses - echoes
        if 2 * votes > witnesses:
            return Backing(Status.AGREED, (votes, witnesses))
        rivals = (*(clash.claim for clash in self.clashes), *(c.computed for side in others for c in side.clashes))
        return Backing(Status.DISPUTED, rivals=tuple(dict.fromkeys(rivals)))

    def is_right(self, backing: Backing) -> Case:
        return replace(self.case, audit=self.case.audit.contradicted(self.clashes, proven=True), backing=backing)

    def overrules(self, backing: Backing) -> Case:
        if self.attempts:
            return replace(self.is_right(backing), overruled=True, stand_in=self.attempts[0])
        return replace(self.is_right(backing), overruled=True, if_unmended=self.casts_doubt())

    def casts_doubt(self, *others: "_Side") -> Case:
        rivals = tuple(dict.fromkeys(clash.computed for side in (self, *others) for clash in side.clashes))
        audit = self.case.audit.contradicted(self.clashes, proven=False)
        return replace(self.case, audit=audit, backing=Backing(Status.DISPUTED, rivals=rivals))


async def settle(reply: Case, program: Program, checker: Checker, work: Work, *, may_attempt: bool) -> Case:
    case, pairing = await reply.against(program, work)
    first = _Side([program], case, pairing.clashes, [])
    if all(clash.certain or _is_a_slip(clash, reply, program) for clash in first.clashes):
        return first.is_right(Backing(Status.CODE if pairing.complete else Status.UNCHECKED, (2, 2)))

    drafted_with = reply.evidence.programs
    if drafted_with and all(_is_miscopied(clash, drafted_with[-1]) for clash in first.clashes):
        is_checked = pairing.complete and are_two_routes(drafted_with[-1], program)
        return first.is_right(Backing(Status.CODE, (2, 2)) if is_checked else Backing())

    sides, witnesses = [first], 2
    may_try_prose = may_attempt and not has_tables(reply.question)
    if second := await _second_program(reply, first, checker, may_try_prose=may_try_prose):
        witnesses += 1
        case, pairing = await reply.against(second, work)
        if pairing.agrees and all(are_two_routes(own, second) for own in reply.evidence.programs):
            return case.backed(Backing(Status.AGREED, (2, witnesses)))
        if give_the_same(program, second) and not pairing.agrees:  # a rounded result may fit both
            first.programs.append(second)
        elif pairing.clashes:
            sides.append(_Side([second], case, pairing.clashes, []))

    sides = [side for side in sides if any(_may_overrule(each, reply) for each in side.programs)]
    if not sides:
        return _outvoted_by_nothing(reply, first, work)
    leader, is_sound = sides[0], _is_sound(reply, sides[0])
    if leader.has_two_routes and not is_sound:
        return leader.overrules(leader.backing(witnesses))

    repeated = False
    for _ in range(_ATTEMPTS if may_try_prose else 0):
        attempt = await sample_attempt(layout.with_sources(reply.question, reply.evidence.sources), work)
        if attempt is None:
            break
        witnesses += 1
        other = await Case.open(attempt.text, replace(reply.evidence, programs=()))
        if side := await _side_of(other, sides, work):
            side.attempts.append(corrected_in_place(other.audit) or attempt.text)  # it may agree only once it adds up
            if len(side.attempts) > is_sound:
                return side.overrules(side.backing(witnesses, *(each for each in sides if each is not side)))
        elif (repeated := _repeats(other, leader.clashes)) or (len(leader.programs) > 1 and not is_sound):
            break

    if len(leader.programs) > 1 and not is_sound and not (repeated and _is_beyond_chance(leader)) and may_attempt:
        # Programs alone are one witness. They are likelier than a figure that nothing accounts for, but not sure.
        return leader.overrules(Backing(Status.DISPUTED, rivals=tuple(clash.claim for clash in leader.clashes)))
    return leader.casts_doubt(*sides[1:])


async def _second_program(reply: Case, first: _Side, checker: Checker, *, may_try_prose: bool) -> Program | None:
    """Working back is the last resort for a second route: a weak model makes up the value that it asserts."""
    unlike = (*reply.evidence.programs, first.program)
    if not may_try_prose:
        return await checker.program(unlike)
    is_a_plain_sum = is_plain_arithmetic(first.program.code) and _may_overrule(first.program, reply)
    if is_a_plain_sum and not reply.evidence.programs and not _is_sound(reply, first):
        return None  # it has no other way to be programmed, and an attempt can also stand in for the reply
    return await checker.program(unlike, tries=1, may_work_back=False)


def _may_overrule(program: Program, reply: Case) -> bool:
    is_about_code = has_code(reply.reply) or has_code(reply.question.text) or "print(" in reply.question.text
    return not _own_memories(program, reply) and (program.exact or not is_about_code)


def _own_memories(program: Program, reply: Case) -> list[Input]:
    """What the reply takes for granted too cannot be why the two differ."""
    stated = [entry.figure for entry in reply.audit.entries if entry.verdict is Verdict.ASSUMED]
    return [each for each in program.remembered if not any(map(each.is_stated_by, stated))]


def _outvoted_by_nothing(reply: Case, side: _Side, work: Work) -> Case:
    if not (inputs := ", ".join(each.name for each in _own_memories(side.program, reply))):
        return reply
    computed = "; ".join(clash.computed for clash in side.clashes)
    return reply.backed(Backing(remark=_OUTVOTES_NOTHING(work.language, computed=computed, inputs=inputs)))


def _numbers_in_doubt(clash: Clash) -> tuple[Entry, Figure] | None:
    """The claim and the result, where both are numbers and nothing confirms the claim."""
    entry, result = clash.entry, clash.result
    if entry and result and entry.figure.is_number and result.is_number and not entry.verdict.confirmed:
        return entry, result
    return None


def _is_a_slip(clash: Clash, reply: Case, program: Program) -> bool:
    """A figure was meant to be the result if its own sum gives that, or no sum reaches it and one digit differs."""
    if not (numbers := _numbers_in_doubt(clash)):
        return False
    entry, result = numbers
    # The reply has not chosen which way to round, so the program alone would.
    if rounds_one_way(program.code) or reply.evidence.programs:
        return False
    if entry.missed and agrees(entry.missed, result):
        return True
    is_plain = is_plain_arithmetic(program.code) and not program.remembered
    return is_plain and is_slip(entry.figure, result) and not _is_within_reach(entry.figure, reply.question)


def _is_miscopied(clash: Clash, own: Program) -> bool:
    """Whether the author's own program printed the checker's result, and the reply has it but for a digit.

    A figure that is further off may be in another unit, or be no result at all.
    """
    if not (numbers := _numbers_in_doubt(clash)):
        return False
    entry, result = numbers
    return is_slip(entry.figure, result) and any(agrees(figure, result) for figure in own.figures)


def _is_sound(reply: Case, side: _Side) -> bool:
    """Whether the reply may have read the question another way, rather than slipped. Prose reads better than code."""
    entries = [clash.entry for clash in side.clashes if clash.entry and clash.entry.figure.is_number]
    if reply.evidence.programs or reply.audit.with_verdict(Verdict.WRONG) or not is_plain_arithmetic(side.program.code):
        return False
    return bool(entries) and all(
        (entry.verdict.confirmed and entry.stated) or _is_within_reach(entry.figure, reply.question)
        for entry in entries
    )


def _is_within_reach(figure: Figure, question: Question) -> bool:
    numbers = (given for given in givens_of(replace(question, asked_at=None)) if given.is_number and not given.is_year)
    givens = [frozenset(map(float, forms_of(given))) for given in numbers]
    return within_reach(figure.estimate, float(figure.step) / 2 + 1e-9, givens)


async def _side_of(attempt: Case, sides: Sequence[_Side], work: Work) -> _Side | None:
    for side in sides:
        _, pairing = await attempt.against(side.program, work)
        if pairing.agrees:
            return side
    return None


def _repeats(attempt: Case, clashes: Sequence[Clash]) -> bool:
    values = {figure.value for entry in attempt.audit.entries for figure in (entry.figure, as_meant(entry))}
    return all(
        {clash.entry.figure.value, as_meant(clash.entry).value} & values
        if clash.entry
        else clash.claim == attempt.short
        for clash in clashes
    )


def _is_beyond_chance(side: _Side) -> bool:
    figures = [clash.entry.figure for clash in side.clashes if clash.entry]
    is_long = any(not figure.is_number or len(figure.digits) >= _NO_CHANCE for figure in figures)
    return is_long and not is_plain_arithmetic(side.program.code)
