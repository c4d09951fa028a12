"""Every command and every button's action, and the help that lists them."""

from agent.errors import MulloverError
from agent.text.escaping import literal
from agent.text.language import Phrase
from bots.core.access import audience_for
from bots.core.bot import Bot
from bots.core.commands import buttons, consent, conversation, forget, library, people, remembering
from bots.core.commands.command import Action, Command, CommandCall
from bots.core.commands.evals import eval_command
from bots.core.commands.parsing import command_in
from bots.core.commands.team import feedback, review
from bots.core.delivery.outlet import BadSetting, Unreachable
from bots.core.delivery.presentation import explain
from bots.core.delivery.reply import Reply
from bots.core.delivery.response import Response
from bots.core.jobs.backlog import Backlog
from storage.messages import StoredMessage

WELCOME = Phrase(
    "I am Mullover. Ask me something whose answer must be right: I work it out, check it, and tell you how it was "
    "checked. You can attach spreadsheets, documents, code and images.",
    "我是 Mullover。有必须答对的问题就来问我：我会作答、验证，并告诉你是怎么验证的。你可以附上表格、文档、代码和图片。",
)
HOW_TO_CHECK = Phrase(
    "Write the text after /check, or send /check in reply to a message. In Slack, choose **Check this** in a "
    "message's menu. Attach any files that the text rests on. To check a document, send /check with it "
    "and then the files that it rests on.",
    "请在 /check 后面写上要核对的文字，或用 /check 回复一条消息。在 Slack 中，可在消息菜单里选择 **Check this**。"
    "如果文字依据某些文件，请一并附上。要核对文档，请把它和它依据的文件依次随 /check 发送。",
)
FOR_ADMINS = Phrase("For admins:", "管理员命令：")
IN_SLACK = Phrase(
    "In Slack, mention me and then write the command with its slash, or write `/mullover new`.",
    "在 Slack 中，请先 @ 我，再写带斜杠的命令，或写成 `/mullover new`。",
)


async def show_help(call: CommandCall) -> str:
    def listed(*, admins_only: bool) -> str:
        chosen = (command for command in COMMANDS.values() if command.admins_only == admins_only)
        return "\n".join(f"{literal(command.synopsis)} — {command.summary(call.language)}" for command in chosen)

    sections = [WELCOME(call.language), listed(admins_only=False)]
    if call.admin:
        sections.append(f"{FOR_ADMINS(call.language)}\n{listed(admins_only=True)}")
    if call.place.platform == "slack":
        sections.append(IN_SLACK(call.language))
    return "\n\n".join(sections)


async def show_how_to_check(call: CommandCall) -> str:
    return HOW_TO_CHECK(call.language)


# With something to work on, /ask and /check are taken in as questions and never get here.
ASK = Command("ask", "QUESTION", Phrase("Ask a question, in a group too", "提问，群里也可以用"), show_help)
CHECK = Command(
    "check",
    "[TEXT]",
    Phrase("Check the figures in a text, or in the message you reply to", "核对一段文字或所回复消息中的数字"),
    show_how_to_check,
)
HELP = Command("help", "", Phrase("Show what I can do", "查看我能做什么"), show_help)

COMMANDS = {
    command.name: command
    for command in (
        ASK,
        CHECK,
        *conversation.COMMANDS,
        *library.COMMANDS,
        *people.COMMANDS,
        *forget.COMMANDS,
        *review.COMMANDS,
        *eval_command.COMMANDS,
        HELP,
    )
}
ACTIONS: dict[str, Action] = {
    **buttons.ACTIONS,
    **consent.ACTIONS,
    **feedback.ACTIONS,
    **remembering.ACTIONS,
    **review.ACTIONS,
    **eval_command.ACTIONS,
    "forget": forget.confirm,
}


def split_command(text: str) -> tuple[str, str] | None:
    """The name and arguments of what looks like a command, whether or not there is one by that name."""
    command = command_in(text, COMMANDS)
    return (HELP.name, command[1]) if command and command[0] == "start" else command


async def obey(bot: Bot, backlog: Backlog, message: StoredMessage, response: Response) -> None:
    """The job of a stored command."""
    name, _, arguments = message.incoming.text.removeprefix("/").partition(" ")
    call = CommandCall(bot, backlog, message, arguments, await audience_for(bot, message.incoming), response)
    try:
        reply = await COMMANDS[name].run(call)
    except (Unreachable, BadSetting):
        raise
    except MulloverError as error:
        reply = explain(error, message.language)
    if reply:
        await response.show(Reply(reply, language=message.language) if isinstance(reply, str) else reply)
