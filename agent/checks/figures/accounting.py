"""Giving each figure of a reply its verdict.

Trust only spreads forwards: a figure is confirmed by the materials, or by a sum whose operands are already confirmed.
So two figures can never vouch for each other. The surer kinds of evidence are used up before the less sure are tried.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from agent.checks.figures import evidence
from agent.checks.figures.agreement import agrees, in_unit_of, restates, slips_of
from agent.checks.figures.arithmetic import Arithmetic
from agent.checks.figures.definitions import Definitions
from agent.checks.figures.entry import Entry
from agent.checks.figures.figure import Figure, exactly
from agent.checks.figures.forms import as_form_of
from agent.checks.figures.ledger import Ledger, Match
from agent.checks.figures.reading import Reading, is_weekday
from agent.checks.figures.rewriting import rewritten
from agent.checks.figures.sums import Meaning
from agent.checks.figures.trials import Trial
from agent.checks.figures.wording import declared_scales
from agent.language import Language
from agent.types import Verdict

_ROUNDS = 16
_MOST_RECOPIED = 40  # operands of a sum in which a miscopied one is looked for
_RESTATED_WITHIN = 40  # figures
_QUOTES_A_SLIP = re.compile(r"wrong|incorrect|mistake|typo|not true|you wrote|[错误]|不对", re.IGNORECASE)
_MAY_QUOTE = re.compile(r"wrong|incorrect|mistake|error|should|\bnot\b|n't|instead|应", re.IGNORECASE)


def account(reply: str, ledger: Ledger, language: Language = "en") -> list[Entry]:
    """One entry for each of the reply's figures, in order."""
    return _Audit(Reading(reply), ledger, language).entries()


class _Audit:
    def __init__(self, reading: Reading, ledger: Ledger, language: Language) -> None:
        self._reading, self._ledger, self._language = reading, ledger, language
        self._figures = reading.placed
        self._matches = dict(zip(self._figures, ledger.match_all(self._figures), strict=True))
        self._in_use = {id(match.material): match.material for match in self._matches.values() if match}
        self._scales = declared_scales(reading.text).union(*map(ledger.scales_of, self._in_use.values()))
        self._entries: dict[Figure, Entry] = {}
        asked: list[Figure] = []
        for match in ledger.at_hand:
            if match.material.verdict is Verdict.GIVEN:
                asked.append(value := replace(match.value, start=-1 - len(asked)))
                self._entries[value] = replace(self._found(value, match), figure=match.value)
        self._asked = asked[:_MOST_RECOPIED]
        self._sums = Arithmetic(reading, self._entries, asked, self._scales, language)
        self._definitions = Definitions(f"{reading.text}\n{ledger.asked}", self._sums.written, asked)
        self._tried: defaultdict[Figure, set[object]] = defaultdict(set)  # ways, since anything changed round it
        self._twins: defaultdict[object, list[Figure]] = defaultdict(list)
        for figure in self._figures:
            if len(twins := self._twins[figure.value]) < _RESTATED_WITHIN:
                twins.append(figure)

    def entries(self) -> list[Entry]:
        ways = (self._traced, self._borne_out, self._miscopied, self._inferred, self._printed, self._refuted)
        for _ in range(_ROUNDS):
            if not any(self._sweep(way) for way in ways):
                break
        self._sweep(self._left_over)
        return [self._entries[figure] for figure in self._figures]

    def _sweep(self, way: Callable[[Figure], Entry | None]) -> bool:
        """Whether this way accounted for anything. Once it has, what follows from that is traced as it comes."""
        found = False
        for figure in self._figures:
            if figure in self._entries:
                continue
            if entry := (found and self._by(self._traced, figure)) or self._by(way, figure):
                match, source = self._matches[figure], self._reading.in_source(figure)
                right = rewritten(source, entry.exact) if entry.verdict is Verdict.WRONG and entry.exact else None
                material = match.material if match else entry.material
                self._entries[figure] = replace(entry, figure=source, right=right, material=material)
                found = True
                for other in (*self._around(figure), *self._sums.partners(figure)):
                    self._tried.pop(other, None)
        return found

    def _by(self, way: Callable[[Figure], Entry | None], figure: Figure) -> Entry | None:
        if way in self._tried[figure]:
            return None
        self._tried[figure].add(way)
        return way(figure)

    def _around(self, figure: Figure) -> list[Figure]:
        return self._twins[figure.value] + self._reading.near(figure, _RESTATED_WITHIN, _RESTATED_WITHIN)

    # The ways in which a figure is accounted for, surest first.

    def _traced(self, figure: Figure) -> Entry | None:
        """By a written sum, in the materials, as a definition, or as a repeat of another figure."""
        match = self._matches[figure]
        stands = self._found(figure, match) if match and match.material.verdict is not Verdict.COMPUTED else None
        if trial := self._binding(figure):
            entry = self._sums.entry_by(trial) if self._sums.is_settled(trial.sum) else None
            if entry and entry.verdict is not Verdict.UNCONFIRMED:
                return entry
            return stands if trial.holds else None
        if self._repeats_a_failure(figure):
            return self._repeated(figure, Verdict.WRONG) or self._repeated(figure, Verdict.COMPUTED)
        if not stands and figure in self._definitions:
            return Entry(figure, Verdict.COMPUTED, evidence.DEFINITION(self._language))
        return stands or self._repeated(figure) or self._in_another_form(figure)

    def _in_another_form(self, figure: Figure) -> Entry | None:
        if not (form := as_form_of(figure, self._asked)):
            return None
        given, working = form
        line, exact = f"{working} = {figure.text}", exactly(figure.value, figure.unit)
        return Entry(figure, Verdict.COMPUTED, line, operands=(self._entries[given],), exact=exact)

    def _borne_out(self, figure: Figure) -> Entry | None:
        """On a page that the reply draws on, far from its subject, but in a sum that a slip would have broken."""
        holding = [trial.sum for trial in self._sums.uses(figure) if trial.holds]
        if not any(len(figure.digits) > 2 or self._matches[found.result] for found in holding) or self._waits(figure):
            return None
        match = self._ledger.match_among(figure, self._in_use.keys())
        return self._found(figure, match) if match else None

    def _miscopied(self, figure: Figure) -> Entry | None:
        """It breaks a sum that holds with a traced value one digit away. So the fault is here, not in the result."""
        trials = [trial for trial in self._sums.uses(figure) if trial.sum.meaning in (Meaning.SURE, Meaning.LIKELY)]
        if not figure.is_number or any(trial.holds for trial in trials) or self._waits(figure):
            return None
        for found in (trial.sum for trial in trials[:3]):
            others = [each for each in found.operands[: _MOST_RECOPIED + 2] if each is not figure]
            if len(others) > _MOST_RECOPIED or any(each not in self._entries for each in others):
                continue
            for meant in slips_of(figure):
                if self._sums.holds_with(found, figure, meant) and self._is_traceable(meant):
                    value = rewritten(figure, meant)
                    line = evidence.MISCOPIED(self._language, result=found.result.text, value=value)
                    operands = tuple(self._entries[each] for each in others)
                    return Entry(figure, Verdict.WRONG, line, operands=operands, exact=exactly(meant.value, meant.unit))
        return None

    def _inferred(self, figure: Figure) -> Entry | None:
        """By a sum that a careful reader would redo."""
        trials = [] if self._waits(figure) else self._sums.unwritten(figure)
        entries = [self._sums.entry_by(trial) for trial in trials if trial.holds and self._sums.is_settled(trial.sum)]
        return min(entries, key=lambda entry: not entry.verdict.confirmed, default=None)

    def _printed(self, figure: Figure) -> Entry | None:
        if not (match := self._matches[figure]) or self._waits(figure):
            return None
        self._sums.from_program.add(figure)
        return self._found(figure, match)

    def _refuted(self, figure: Figure) -> Entry | None:
        if trial := self._binding(figure):
            if is_weekday(figure) and not self._sums.is_settled(trial.sum):  # the date may be what is wrong
                trial = next((each for each in self._sums.unwritten(figure) if each.holds), trial)
            return None if trial.holds and trial.sum.stated else self._sums.entry_by(trial)
        trials = [] if self._waits(figure) else self._sums.unwritten(figure)
        if any(trial.holds for trial in trials):
            return None
        for trial in sorted(trials, key=lambda trial: (trial.sum.meaning is not Meaning.SURE, trial.miss)):
            known = [operand in self._entries for operand in trial.sum.operands]
            # Where only some operands are traced, the fault may as well lie in one of the others.
            if (all(known) or (not any(known) and trial.sum.meaning is Meaning.SURE)) and self._sums.convicts(trial):
                return self._sums.entry_by(trial)
        return None

    def _left_over(self, figure: Figure) -> Entry:
        trials = [trial] if (trial := self._binding(figure)) else self._sums.unwritten(figure)
        if holding := next((trial for trial in trials if trial.holds), None):
            return self._sums.entry_by(holding)
        if entry := self._repeated(figure, Verdict.UNCONFIRMED):
            return entry
        trials += self._sums.stated(figure)
        if hints := [trial for trial in trials if trial.sum.meaning is not Meaning.POSSIBLE and trial.miss < 1]:
            trial = min(hints, key=lambda trial: trial.miss)
            line = evidence.HINT(self._language, working=self._sums.working(trial))
            operands = (self._entries.get(operand) for operand in trial.sum.operands)
            is_traced = trial.sum.stated and all(entry and entry.verdict.confirmed for entry in operands)
            return Entry(figure, Verdict.UNCONFIRMED, line, missed=trial.value if is_traced else None)
        return Entry(figure, Verdict.UNCONFIRMED, evidence.NOTHING(self._language))

    # What those ways share.

    def _binding(self, figure: Figure) -> Trial | None:
        """The written sum that decides the figure: one that holds, or else one that shows it to be wrong."""
        trials = self._sums.stated(figure)
        if holding := [trial for trial in trials if trial.holds]:
            return min(holding, key=lambda trial: not self._sums.is_settled(trial.sum))
        around = self._reading.sentence(figure) if trials else ""
        if _QUOTES_A_SLIP.search(around) or (
            trials
            and self._matches[figure]
            and _MAY_QUOTE.search(self._reading.text, max(0, figure.start - 80), figure.end + 60)
        ):
            return None  # the reply points out someone else's mistake
        return next((trial for trial in trials if self._sums.convicts(trial)), None)

    def _found(self, figure: Figure, match: Match) -> Entry:
        place = evidence.place_of(figure, match, self._language)
        return Entry(figure, match.material.verdict, place, material=match.material, exact=_as_of(figure, match.value))

    def _is_traceable(self, value: Figure) -> bool:
        twins = (self._entries.get(twin) for twin in self._twins.get(value.value, ()))
        if any(entry and entry.verdict.confirmed for entry in twins):
            return True
        return bool(self._ledger.find(value)) or value in self._definitions or self._sums.follows(value)

    def _earlier_twins(self, figure: Figure) -> list[Figure]:
        earlier = (twin for twin in self._twins[figure.value] if twin.start < figure.start)
        return [twin for twin in earlier if self._sums.stated(twin) and restates(figure, twin, ())]

    def _waits(self, figure: Figure) -> bool:
        """Whether a written sum is still to decide it, here or where it first stood."""
        return any(self._binding(each) for each in (figure, *self._earlier_twins(figure)) if each not in self._entries)

    def _repeats_a_failure(self, figure: Figure) -> bool:
        if self._matches[figure] and (not figure.is_number or len(figure.digits) < 3):
            return False
        failed = (twin for twin in self._earlier_twins(figure) if (trial := self._binding(twin)) and not trial.holds)
        return any(self._may_repeat_a_slip(figure, twin) for twin in failed)

    def _may_repeat_a_slip(self, figure: Figure, wrong: Figure) -> bool:
        """Not every 2 in a reply is the 2 that a sum got wrong, nor every $45 in a table."""
        is_plain = figure.is_number and not figure.unit and figure.step == 1 and abs(figure.estimate) < 10
        if is_plain and wrong not in self._reading.near(figure, 1, 1):
            return False
        return not any(trial.holds for trial in self._sums.implied(figure))

    def _repeated(self, figure: Figure, only: Verdict | None = None) -> Entry | None:
        """The entry of another figure that this one repeats, perhaps rounded or in another unit."""
        for other in self._around(figure):
            entry = self._entries.get(other)
            if not entry or not (entry.verdict is only if only else entry.is_evidence):
                continue
            if entry.verdict is Verdict.WRONG and not self._may_repeat_a_slip(figure, other):
                continue
            signed = figure.is_share and figure.estimate < 0 and not entry.material  # a rise is not a fall
            if entry.exact and restates(figure, entry.exact, self._scales, signed=signed):
                exact = _as_of(figure, entry.exact)
            elif restates(figure, other, self._scales, signed=signed):
                exact = entry.exact and _as_of(figure, entry.exact, other)
            else:
                continue
            if other in self._sums.from_program:
                self._sums.from_program.add(figure)
            if entry.verdict is not Verdict.WRONG or (exact and not agrees(figure, exact)):
                return replace(entry, exact=exact)
            if exact and all(operand.verdict is not Verdict.UNCONFIRMED for operand in entry.operands):
                return replace(entry, verdict=Verdict.COMPUTED, exact=exact)  # the slip is rounded away, or put right
        return None


def _as_of(figure: Figure, value: Figure, written: Figure | None = None) -> Figure | None:
    """The value in the figure's unit, sign and scale. `written` is the figure that the value was worked out for."""
    if not figure.is_number or not value.is_number:
        return value if figure.is_number == value.is_number else None
    if figure.value == value.value:
        return exactly(figure.value, figure.unit)
    if not (same := in_unit_of(figure, written or value)):
        return None
    amount = same[0] * value.amount / written.amount if written and written.amount else same[0]
    if written and "°" in figure.unit:  # scales of temperature do not share their zero
        return exactly((in_unit_of(figure, value) or same)[0], figure.unit)
    if same[0] and figure.amount:
        ratio = figure.amount / same[0]
        power = round(math.log10(abs(ratio.numerator)) - math.log10(ratio.denominator))
        amount *= (1 if ratio > 0 else -1) * Fraction(10) ** power
    return exactly(amount, figure.unit)
