"""The recommendation and the gate, in plain text. Each is a headline, and then its reasons."""

from agent.evals.gate import Gate
from agent.evals.recommendation import Recommendation, cost_of, is_priced, recommend
from agent.evals.report import figures, findings
from agent.evals.summary import ArmSummary, Summary
from agent.text.language import Language, Phrase
from agent.text.money import money

_USE = Phrase("Use {arm}.", "建议使用 {arm}。")
_ONLY = Phrase("{arm} scored {score}.", "{arm} 的正确率为 {score}。")
_NO_RIVAL = Phrase(
    "It is the only arm, so there is nothing to choose between.", "本次评测只有这一个方案，没有可比较的对象。"
)
_CANNOT_TELL = Phrase("This run cannot tell which to use.", "本次评测还无法判断该用哪个方案。")
_RESUME = Phrase("Too many answers are missing or ungraded. Resume it first.", "缺少或未判分的作答太多，请先继续评测。")
_IS_BEST = Phrase("It scored highest: {score}, at {cost}.", "它的正确率最高，为 {score}，{cost}。")
_IS_CHEAPEST = Phrase("It is also the cheapest.", "它的成本也最低。")
_OTHERS_WORSE = Phrase("Each cheaper arm is over three points worse.", "更便宜的方案都落后三个百分点以上。")
_IS_CLOSE = Phrase(
    "It scored {score} at {cost}, and is shown to be within three points of the best, "
    "{best}: {best_score} at {best_cost}.",
    "它的正确率为 {score}，{cost}；已证实与最高的 {best}（{best_score}，{best_cost}）相差不到三个百分点。",
)
_LEADS = Phrase(
    "The top score is {score} ({arm}, at {cost}), but no arm is shown to be within three points of the best.",
    "目前最高的正确率是 {score}（{arm}，{cost}），但还没有哪个方案被证实与最好的相差不到三个百分点。",
)
_IN_DOUBT = Phrase(
    "This run cannot tell whether {arm}, which is cheaper ({score} at {cost}), is within three points of it.",
    "{arm} 更便宜（{score}，{cost}），但本次评测无法判断两者是否相差不到三个百分点。",
)
_MORE = Phrase("It would take about {count:,} more questions to tell.", "大约还需要 {count:,} 道题才能判断。")
_ON_THE_LINE = Phrase(
    "The gap is so near three points that more questions are unlikely to tell.",
    "差距非常接近三个百分点，增加题目也难以判断。",
)
_DOLLARS = Phrase("{cost} for 1,000 questions", "每 1,000 题 {cost}")
_TOKENS = Phrase("{tokens} tokens a question", "每题 {tokens} 个 token")

_PASSED = Phrase("The gate passed.", "门禁通过。")
_FAILED = Phrase("The gate failed.", "门禁未通过。")
_UNDECIDED = Phrase("The gate is undecided until the run is resumed.", "门禁尚无结论，请先继续评测。")
_INCOMPLETE = Phrase("The run is unfinished, or has no answers to go by.", "评测尚未完成，或没有可依据的作答。")
_HANGS = Phrase(
    "{arm}: {score} so far. Its errors decide whether it meets the floor of {floor}.",
    "{arm}：目前为 {score}，能否达到下限 {floor} 取决于失败的那些请求。",
)
_ABOVE = Phrase("{arm}: {score} meets the floor of {floor}.", "{arm}：{score}，达到下限 {floor}。")
_UNDER = Phrase("{arm}: {score} is under the floor of {floor}.", "{arm}：{score}，低于下限 {floor}。")
_AGAINST = Phrase("Against run {run}, {change}", "与第 {run} 次评测相比，{change}")


def recommendation(summary: Summary, language: Language) -> list[str]:
    found = recommend(summary)
    if not (found.chosen or found.in_doubt):
        return [_CANNOT_TELL(language), _RESUME(language)]
    best = findings.ranked(summary)[0]
    if len(summary.arms) == 1:
        return [_ONLY(language, **_about(best, summary, language)), _NO_RIVAL(language)]
    if found.chosen is None:
        return [_CANNOT_TELL(language), _LEADS(language, **_about(best, summary, language)), _more(found, language)]

    chosen = _about(found.chosen, summary, language)
    if found.chosen.accuracy == best.accuracy:
        sentences = [_IS_BEST(language, **chosen)]
    else:
        name, score, cost = _about(best, summary, language).values()
        sentences = [_IS_CLOSE(language, **chosen, best=name, best_score=score, best_cost=cost)]
    if found.in_doubt:
        sentences += [_IN_DOUBT(language, **_about(found.in_doubt, summary, language)), _more(found, language)]
    else:
        has_cheaper = any(cost_of(arm, summary) < cost_of(found.chosen, summary) for arm in summary.arms)
        sentences.append((_OTHERS_WORSE if has_cheaper else _IS_CHEAPEST)(language))
    return [_USE(language, **chosen), *sentences]


def gate(found: Gate, language: Language) -> list[str]:
    headline = _PASSED if found.passed else _FAILED if found.fell else _UNDECIDED
    return [headline(language), *(reason for reason, _ in conditions(found, language))]


def conditions(found: Gate, language: Language) -> list[tuple[str, bool]]:
    """Each thing that the run was held to, and whether it held."""
    if not found.measured:
        return [(_INCOMPLETE(language), False)]
    held = []
    for arm in found.summary.arms if found.fail_under is not None else ():
        about, floor = _about(arm, found.summary, language), figures.percent(found.fail_under or 0)
        standing = _HANGS if found.hangs_on_errors(arm) else _UNDER if arm in found.under else _ABOVE
        held.append((standing(language, **about, floor=floor), standing is _ABOVE))
    if comparison := found.comparison:
        for pair in comparison.pairs:
            change = _AGAINST(
                language, run=comparison.before.run.id, change=findings.change(found.summary, pair, language)
            )
            held.append((change, pair not in comparison.falls))
    return held


def _more(found: Recommendation, language: Language) -> str:
    return _MORE(language, count=found.more_questions) if found.more_questions else _ON_THE_LINE(language)


def _about(arm: ArmSummary, summary: Summary, language: Language) -> dict[str, str]:
    each = cost_of(arm, summary) / max(arm.total, 1)
    priced = is_priced(summary)
    cost = _DOLLARS(language, cost=money(1000 * each)) if priced else _TOKENS(language, tokens=figures.count(each))
    return {"arm": figures.arm_name(arm), "score": figures.percent(arm.accuracy), "cost": cost}
