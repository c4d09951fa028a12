"""Scores and changes as Markdown, for chat and the terminal."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from agent.evals.comparison import Comparison
from agent.evals.gate import Gate
from agent.evals.recommendation import is_priced
from agent.evals.report import advice, figures, findings
from agent.evals.report.tables import Rows, narrow_table
from agent.evals.summary import ArmSummary, Subscore, Summary
from agent.evals.types import Arm, Item, Result, Run
from agent.text.escaping import fenced, literal
from agent.text.language import Language, Phrase
from agent.text.money import money

_MOST_ROWS = 15
_MOST_ARMS = 4
_MOST_PAIRS = 6
_MOST_MISSES = 3
_MOST_FLIPS = 10
_LONGEST_MISS = 200  # characters of a question
_LONGEST_FLIP = 80
_LONGEST_ERROR = 300
_UNKNOWN = "-"

_SCORE = Phrase("{name}: **{correct}/{total}** ({accuracy})", "{name}：**{correct}/{total}**（{accuracy}）")
_NO_SCORE = Phrase("{name}: no answers yet", "{name}：尚无作答")
_ACCURACY = Phrase("Score", "正确率")
_INTERVAL = Phrase("95% CI", "95% 区间")
_TOKENS = Phrase("Tokens", "Token")
_COST = Phrase("Cost", "费用")
_ERRORS = Phrase("Errors", "失败")
_UNGRADED = Phrase("Ungraded", "未判分")
_MEDIAN = Phrase("Median", "中位耗时")
_P95 = Phrase("p95", "p95 耗时")
_RIGHT = Phrase("Right", "答对")
_TOTAL = Phrase("n", "总数")
_MORE_ROWS = Phrase(
    "These are the weakest {shown} of {rows:,}; the report has the rest.",
    "共 {rows:,} 项，这里只列出最弱的 {shown} 项，其余见报告。",
)
_SPENT = Phrase("{tokens} tokens", "{tokens} 个 token")
_SOME_ERRORS = Phrase("errors: {count:,}", "失败 {count:,} 次")
_SOME_UNGRADED = Phrase("ungraded: {count:,}", "未判分 {count:,} 次")
_SINCE = Phrase("Since run {run}, {change}", "与第 {run} 次评测相比，{change}")
_MISS = Phrase("{question}\n- Answered: {given}\n- Expected: {gold}", "{question}\n- 回答：{given}\n- 标准答案：{gold}")
_NO_ANSWER = Phrase("(no short answer)", "（没有简短的答案）")

_OTHER_ARMS = Phrase("The other arms", "其他方案")
_WHY_ERRORS = Phrase("The commonest error", "最常见的失败原因")
_CATEGORIES = Phrase("Categories, weakest first", "各类别，从最弱的排起")
_MISSES = Phrase("Some wrong answers", "部分答错的题")
_CHANGE = Phrase("The change", "变化")
_ADVICE = Phrase("Which to use", "该用哪个")
_MEASURES = Phrase("All the figures", "全部数据")

_CHANGES = Phrase(
    "**From run {before} to run {after}** · items in common: {items:,}",
    "**第 {before} 次到第 {after} 次评测的变化** · 共同题目 {items:,} 题",
)
_LOST = Phrase("Right before, wrong now for {name} ({count:,}):", "{name} 原来答对、现在答错的题目（{count:,} 题）：")
_GAINED = Phrase("Wrong before, right now for {name} ({count:,}):", "{name} 原来答错、现在答对的题目（{count:,} 题）：")
_SETUP = Phrase("Different in the set-up: {names}.", "两次评测的配置差异：{names}。")
_INSTRUCTIONS = Phrase("instructions", "长期指示")
_PROMPTS = Phrase("prompts", "提示词")


@dataclass(frozen=True, slots=True)
class SectionedText:
    """Markdown that fits a phone's screen, and sections that a chat shows collapsed under it."""

    text: str
    sections: tuple[tuple[str, str], ...] = ()  # each a plain title and its Markdown

    @property
    def whole(self) -> str:
        return _paragraphs(self.text, *(f"**{literal(title)}**\n\n{text}" for title, text in self.sections))


def scores(
    summary: Summary, language: Language, gate: Gate | None = None, change: Comparison | None = None
) -> SectionedText:
    """`change` is from an earlier run, where the gate has none."""
    run, several = summary.run, len(summary.arms) > 1
    letters = {arm: figures.letter(run, arm) if several else "" for arm in run.arms}
    lines = [_score(letters[arm.arm], arm, is_priced(summary), language) for arm in findings.ranked(summary)]
    advised, *reasons = map(literal, advice.recommendation(summary, language)) if several else [""]
    text = _paragraphs(
        f"**{literal(figures.one_line(run.dataset))}** · {findings.scope(summary, language)}",
        *_gate(gate, language),
        *_warnings(summary, language),
        _bullets(lines[:_MOST_ARMS]),
        "" if gate and gate.comparison and not several else _noise(summary, change, language),
        advised and f"**{advised}**",
    )

    columns = list(letters.values())
    tables = {table.of: _breakdown(columns, table, language) for table in findings.breakdowns(summary, language)}
    fallen = gate.comparison if gate and gate.fell else None
    change = fallen or change
    sections = {
        _OTHER_ARMS: _bullets(lines[_MOST_ARMS:]),
        _WHY_ERRORS: literal(figures.one_line(summary.usual_error, _LONGEST_ERROR)),
        _CATEGORIES: tables.pop("category", ""),
        _MISSES: _misses(summary, letters, language),
        _CHANGE: changes(change, language, flips=_MOST_FLIPS if fallen else 0) if change else "",
        _ADVICE: " ".join(reasons),
        _MEASURES: _paragraphs(
            _measures(columns, summary.arms, language) if summary.done else "",
            *(_lettered(letters[arm.arm], findings.spread(arm, language)) for arm in summary.arms if arm.spread),
            *tables.values(),
        ),
    }
    return SectionedText(text, tuple((title(language), body) for title, body in sections.items() if body))


def changes(comparison: Comparison, language: Language, *, flips: int = 0) -> str:
    """With up to `flips` of the questions that went each way."""
    before, after = comparison.before, comparison.after
    return _paragraphs(
        _CHANGES(language, before=before.run.id, after=after.run.id, items=comparison.shared_items),
        *_warnings(before, language),
        *_warnings(after, language),
        _bullets(literal(findings.change(after, pair, language)) for pair in comparison.pairs),
        _setup_changes(before.run, after.run, language),
        *(_flipped(comparison, flips, language) if flips else ()),
    )


def contents(run: Run, notes: Sequence[str]) -> str:
    """What a run is made of: its arms, and the notes on its dataset."""
    return _paragraphs(_bullets(literal(figures.arm_name(arm)) for arm in run.arms), *map(literal, notes))


def _noise(summary: Summary, change: Comparison | None, language: Language) -> str:
    """An arm that stands alone is set beside the earlier run. Among several, only a real fall comes before the lead."""
    if change is None:
        return findings.noise(summary, language)
    since = [
        literal(_SINCE(language, run=change.before.run.id, change=findings.change(summary, pair, language)))
        for pair in (change.falls if len(summary.arms) > 1 else change.pairs)
    ]
    return _paragraphs(*since[:_MOST_ARMS], findings.noise(summary, language) if len(summary.arms) > 1 else "")


def _misses(summary: Summary, letters: Mapping[Arm, str], language: Language) -> str:
    """The best arm's come first, one from each of its weakest categories before a second from any."""
    items = {item.id: item for item in summary.items}
    by_arm = defaultdict(list)
    for result in summary.wrong:
        by_arm[result.arm].append(result)
    shown: dict[str, Result] = {}
    for arm in findings.ranked(summary):
        by_category = defaultdict(list)
        for result in by_arm[arm.arm]:
            by_category[items[result.item_id].category or ""].append(result)
        weakest = sorted(by_category, key=lambda name: _share_right([arm.by_category.get(name, Subscore(1, 1))]))
        for result in filter(None, chain(*zip_longest(*(by_category[name][:_MOST_MISSES] for name in weakest)))):
            shown.setdefault(result.item_id, result)
    return _paragraphs(
        *(
            _MISS(
                language,
                question=_excerpt(items[item_id], _LONGEST_MISS),
                given=_lettered(
                    letters[result.arm], _answer(result.verdict.prediction if result.verdict else None, language)
                ),
                gold=_answer(items[item_id].expected, language),
            )
            for item_id, result in islice(shown.items(), _MOST_MISSES)
        )
    )


def _excerpt(item: Item, longest: int) -> str:
    return literal(figures.one_line(f"#{item.id} {figures.gist(item.question)}", longest))


def _answer(text: str | None, language: Language) -> str:
    return literal(figures.one_line(text)) if text else _NO_ANSWER(language)


def _gate(gate: Gate | None, language: Language) -> list[str]:
    if gate is None:
        return []
    headline, *reasons = map(literal, advice.gate(gate, language))
    return [f"**{headline}**", _bullets(reasons)]


def _flipped(comparison: Comparison, most: int, language: Language) -> Iterator[str]:
    items = {item.id: item for item in comparison.after.items}
    for pair in comparison.pairs[:_MOST_PAIRS]:
        for heading, ids in ((_LOST, pair.lost), (_GAINED, pair.gained)):
            if ids:
                yield heading(language, name=literal(figures.arm_name(pair.second)), count=len(ids))
                lines = [_excerpt(items[item_id], _LONGEST_FLIP) for item_id in ids[:most]]
                yield _bullets(lines + ["…"] * (len(ids) > most))


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _lettered(letter: str, text: str) -> str:
    return f"**{letter}** {text}" if letter else text


def _warnings(summary: Summary, language: Language) -> list[str]:
    return [f"⚠️ {literal(warning)}" for warning in findings.warnings(summary, language)]


def _score(letter: str, arm: ArmSummary, priced: bool, language: Language) -> str:
    name = _lettered(letter, literal(figures.arm_name(arm)))
    if not arm.total:
        return _NO_SCORE(language, name=name)
    parts = (
        _SCORE(language, name=name, correct=arm.correct, total=arm.total, accuracy=figures.percent(arm.accuracy)),
        literal(money(arm.usage.cost or 0) if priced else _SPENT(language, tokens=figures.tokens(arm.usage))),
        _SOME_ERRORS(language, count=arm.errors) if arm.errors else "",
        _SOME_UNGRADED(language, count=arm.ungraded) if arm.ungraded else "",
    )
    return " · ".join(filter(None, parts))


def _measures(letters: Sequence[str], arms: Sequence[ArmSummary], language: Language) -> str:
    measured = {letter: _measured(arm) for letter, arm in zip(letters, arms, strict=True) if arm.total}
    rows = [
        [measure(language), *(values.get(measure, _UNKNOWN) for values in measured.values())]
        for measure in (_ACCURACY, _INTERVAL, _TOKENS, _COST, _ERRORS, _UNGRADED, _MEDIAN, _P95)
        if any(measure in values for values in measured.values())
    ]
    if len(arms) == 1:
        return fenced(narrow_table(rows))
    # With a line for each arm, the figures to be compared stand above one another.
    return fenced(narrow_table(list(zip(["", *measured], *rows, strict=True))))


def _measured(arm: ArmSummary) -> dict[Phrase, str]:
    values = {
        _ACCURACY: figures.percent(arm.accuracy),
        _INTERVAL: figures.span(arm.interval),
        _TOKENS: figures.tokens(arm.usage),
        _ERRORS: str(arm.errors),
    }
    if arm.usage.cost is not None:
        values[_COST] = money(arm.usage.cost)
    if arm.ungraded:
        values[_UNGRADED] = str(arm.ungraded)
    if arm.latency:
        values[_MEDIAN] = figures.duration(arm.latency.median)
        values[_P95] = figures.duration(arm.latency.p95)
    return values


def _share_right(scores: Sequence[Subscore]) -> float:
    return sum(score.correct for score in scores) / sum(score.total for score in scores)


def _breakdown(letters: Sequence[str], breakdown: findings.Breakdown, language: Language) -> str:
    rows = breakdown.rows
    weakest = sorted(rows, key=lambda name: _share_right(rows[name]))[:_MOST_ROWS]
    names = weakest if breakdown.of == "category" else [name for name in rows if name in weakest]
    heading, *cells = _score_rows(letters, [rows[name] for name in names], language)
    body = [[figures.one_line(name), *row] for name, row in zip(names, cells, strict=True)]
    more = _MORE_ROWS(language, shown=len(names), rows=len(rows)) if len(names) < len(rows) else ""
    return _paragraphs(fenced(narrow_table([[breakdown.title, *heading], *body])), more)


def _score_rows(letters: Sequence[str], rows: Sequence[Sequence[Subscore]], language: Language) -> Rows:
    """A heading and rows. Percentages stand alone only where all arms share the total beside them."""
    if len(letters) == 1:
        return [[_RIGHT(language), "%"], *([_fraction(score), _share(score)] for (score,) in rows)]
    if all(score.total == row[0].total for row in rows for score in row):
        return [[_TOTAL(language), *letters], *([str(row[0].total), *map(_share, row)] for row in rows)]
    return [letters, *([_fraction(score) for score in row] for row in rows)]


def _fraction(score: Subscore) -> str:
    return f"{score.correct}/{score.total}" if score.total else _UNKNOWN


def _share(score: Subscore) -> str:
    return figures.percent(score.correct / score.total, decimals=0)


def _setup_changes(before: Run, after: Run, language: Language) -> str:
    names = [
        name for name in {**before.settings, **after.settings} if before.settings.get(name) != after.settings.get(name)
    ]
    if before.instructions != after.instructions:
        names.insert(0, _INSTRUCTIONS(language))
    if before.prompts_version != after.prompts_version:
        names.insert(0, _PROMPTS(language))
    listed = findings.COMMA(language).join(map(figures.one_line, names))
    return _SETUP(language, names=literal(listed)) if names else ""
