"""How an answer, its status and its trace are put into words."""

from dataclasses import replace
from itertools import count

from agent.errors import Fault, ModelError, MulloverError
from agent.steps import ACCOUNT, StepKind, activity, as_shown
from agent.text.escaping import literal
from agent.text.language import Language, Phrase
from agent.text.money import money
from agent.types import Answer, Solution, Usage
from bots.core.delivery.reply import Button, Reply, Trace, TraceStep
from bots.core.delivery.status import aside, status_line
from storage.messages import Conclusion, StoredMessage

HEARD = Phrase("🎙 I heard: “{words}”", "🎙 我听到的是：“{words}”")
ESTIMATED = Phrase("{counts} (estimated)", "{counts}（估算）")
AT_LEAST = Phrase("at least {cost}", "至少 {cost}")
TRACE = Phrase("How I got there", "推理过程")
USAGE = Phrase(
    "{calls} · {usage.input_tokens:,} tokens in, {usage.output_tokens:,} out",
    "{usage.calls:,} 次调用 · 输入 {usage.input_tokens:,} token，输出 {usage.output_tokens:,} token",
)
SECONDS = Phrase("{seconds:.1f} s", "{seconds:.1f} 秒")
SCANNING = Phrase("Reading scans ({number} of {count})", "正在识别扫描件（{number}/{count}）")
IN_LINE = Phrase("Waiting: number {place:,} in line", "排队中：第 {place:,} 位")
BEHIND_ANOTHER = Phrase("Waiting for the question before this one", "正在等待前一个问题")
DRAFT = Phrase("Draft, not checked yet", "草稿，尚未验证")
MENDED = Phrase("✏️ Changed from the draft: {changes}", "✏️ 对草稿的修改：{changes}")
OFFERED = Phrase(
    "📌 This is not stored yet. “Remember this” makes it a standing instruction here:",
    "📌 以下内容尚未保存。点击“记住这条”，它才会成为这里的长期指示：",
)
STOPPED = Phrase("Stopped.", "已停止。")
FAULTS = {
    Fault.KEY: Phrase(
        "The model's provider refused our key. Tell whoever runs this bot.", "模型服务商拒绝了密钥，请告知运行者。"
    ),
    Fault.BALANCE: Phrase(
        "The model's account is out of credit. Tell whoever runs this bot.", "模型账户余额不足，请告知运行者。"
    ),
    Fault.FORBIDDEN: Phrase(
        "The provider does not offer this model to our account or region. Tell whoever runs this bot.",
        "服务商不向我们的账户或地区提供这个模型，请告知运行者。",
    ),
    Fault.UNKNOWN_MODEL: Phrase(
        "The provider does not know this model. Tell whoever runs this bot.", "服务商不认识这个模型，请告知运行者。"
    ),
    Fault.REJECTED: Phrase(
        "The model refused the request. Tell whoever runs this bot.", "模型拒绝了这个请求，请告知运行者。"
    ),
    Fault.FILTERED: Phrase(
        "The provider's content filter stopped this. Try other words.", "服务商的内容过滤拦下了这个问题，请换一种说法。"
    ),
    Fault.TOO_LONG: Phrase(
        "This is too long for the model. Shorten it, or send /new.", "内容对模型来说太长了。请缩短，或发送 /new。"
    ),
    Fault.NO_TOOLS: Phrase("This model cannot call tools.", "这个模型不能调用工具。"),
    Fault.NO_REPLY: Phrase("The model gave no complete reply. Try again.", "模型没有给出完整的回复，请重试。"),
    Fault.UNAVAILABLE: Phrase(
        "The model cannot be reached just now. Try again in a while.", "暂时连不上模型，请稍后重试。"
    ),
}

STOP = Phrase("Stop", "停止")
THINK_HARDER = Phrase("Think harder", "再深入想想")
FULL_TRACE = Phrase("Full trace", "完整过程")
REMEMBER = Phrase("Remember this", "记住这条")
TRY_AGAIN = Phrase("Try again", "重试")

LONGEST_CHANGE = 60


def changes_line(answer: Answer, language: Language) -> str:
    """For whoever has read the draft, and may have acted on it."""
    changes = "; ".join(
        f"{aside(old, LONGEST_CHANGE)} → {aside(new, LONGEST_CHANGE)}" for old, new in answer.corrections
    )
    return MENDED(language, changes=aside(changes)) if answer.mended else ""


def usage_line(usage: Usage, language: Language) -> str:
    line = USAGE(language, usage=usage, calls="1 call" if usage.calls == 1 else f"{usage.calls:,} calls")
    if usage.cost is not None:
        line += f" · {AT_LEAST(language, cost=money(usage.cost)) if usage.partly_priced else money(usage.cost)}"
    return ESTIMATED(language, counts=line) if usage.estimated else line


def foot(solution: Solution, language: Language) -> str:
    return f"{SECONDS(language, seconds=solution.seconds)} · {usage_line(solution.usage, language)}"


def trace_of(message: StoredMessage, outcome: Conclusion) -> Trace:
    language, solution = message.language, outcome.solution
    numbers = count(1)
    steps = (
        TraceStep(
            step.title(language) if step.kind in ACCOUNT else f"{next(numbers)}. {step.title(language)}", step.text
        )
        for step in as_shown(solution.steps)
    )
    return Trace(
        TRACE(language),
        tuple(steps),
        f"{outcome.strategy} · {outcome.model} · {foot(solution, language)}",
        Button(FULL_TRACE(language), f"trace:{message.id}"),
        head=sum(step.kind in ACCOUNT for step in solution.steps),
    )


def working(message: StoredMessage, step: StepKind) -> Reply:
    return _placeholder(message, activity(step, message.language))


def drafting(message: StoredMessage, step: StepKind, draft: str) -> Reply:
    text = f"⏳ **{DRAFT(message.language)}**\n\n{draft}"
    return replace(working(message, step), text=text, status=f"{activity(step, message.language)}…")


def in_line(message: StoredMessage, place: int) -> Reply:
    return _placeholder(message, IN_LINE(message.language, place=place))


def behind_another(message: StoredMessage) -> Reply:
    return _placeholder(message, BEHIND_ANOTHER(message.language))


def scanning(message: StoredMessage, done: int, count: int) -> Reply:
    return _placeholder(message, SCANNING(message.language, number=done + 1, count=count))


def _placeholder(message: StoredMessage, doing: str) -> Reply:
    stop = Button(STOP(message.language), f"stop:{message.id}")
    return Reply(f"⏳ {doing}…", buttons=(stop,), language=message.language, silent=True)


def answered(message: StoredMessage, outcome: Conclusion) -> Reply:
    answer, trace = outcome.solution.answer, trace_of(message, outcome)
    opening = (trace.button,) if trace.steps else ()
    for_an_answer = (
        Button(THINK_HARDER(message.language), f"harder:{message.id}"),
        *opening,
        Button("👍", f"right:{message.id}"),
        Button("👎", f"wrong:{message.id}"),
    )
    buttons: tuple[Button, ...] = opening if message.incoming.is_check else for_an_answer
    heard = HEARD(message.language, words=aside(message.incoming.heard)) if message.incoming.heard else ""
    lines = (status_line(answer, message.language), changes_line(answer, message.language), heard, *outcome.notes)
    status = "\n".join(filter(None, lines))
    text = answer.text
    if answer.to_remember:
        text = f"{text}\n\n{OFFERED(message.language)}\n> {literal(answer.to_remember)}".strip()
        buttons = (Button(REMEMBER(message.language), f"remember:{message.id}"), *buttons)
    return Reply(text, status, trace if trace.steps else None, buttons, message.language, answer.files)


def unanswered(message: StoredMessage, text: str) -> Reply:
    again = Button(TRY_AGAIN(message.language), f"again:{message.id}")
    return Reply(text, buttons=(again,), language=message.language)


def is_unanswered(reply: Reply) -> bool:
    return any(button.action.startswith("again:") for button in reply.buttons)


def explain(error: MulloverError, language: Language) -> str:
    if isinstance(error, ModelError):
        return f"{FAULTS[error.fault](language)}\n\n{literal(str(error))}"
    return literal(str(error))
