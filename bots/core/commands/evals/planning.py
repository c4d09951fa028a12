"""What a command in chat is to run on: a named dataset, attached files, a file sent earlier, or another run's items."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from agent.errors import DatasetError
from agent.evals.datasets import MAX_BYTES, is_dataset, read_uploads, sample
from agent.evals.types import Terms
from agent.text.language import Phrase
from bots.core.commands.command import CommandCall
from bots.core.commands.evals.services import planner_for, runs_for
from bots.core.delivery.outlet import PlatformError
from bots.service.evals.command.arguments import Arguments
from bots.service.evals.planning.planner import Plan
from bots.service.evals.wording import EvalError, Wording
from storage.messages import MessageKind
from storage.types import Incoming, Upload

RECENT_MESSAGES = 10
RECENT_SECONDS = 3600

ONE_FILE = Phrase("Attach the dataset or name one, not both.", "请附上数据集文件，或指定一个数据集，二者选一。")
SAME_NAME = Phrase("Two files are called {name!r}. Rename one.", "有两个文件都叫 {name!r}，请重命名其中一个。")
BUILT_IN = Phrase(
    "These are the built-in puzzles. To measure questions of your own, attach a file to {command}.",
    "这是内置的推理题。要评测自己的题目，请随 {command} 附上文件。",
)
SENT_EARLIER = Phrase(
    "These questions are from the file that was sent above. {command} builtin runs the built-in ones.",
    "题目来自上面发送的文件。{command} builtin 可运行内置题库。",
)
NOT_A_DATASET = Phrase(
    "{problem} {command} help shows a file's format, and {command} builtin runs the built-in questions.",
    "{problem} 文件格式见 {command} help；{command} builtin 可运行内置题库。",
)
RUN_GONE = Phrase("That run is no longer here.", "那次评测已经不在这里了。")


async def plan(call: CommandCall, arguments: Arguments) -> Plan:
    """Files that are not instructions make the dataset, as a folder's would."""
    planner = planner_for(call)
    if call.message.reruns:  # the items and instructions of the run that this message showed
        if (run := await runs_for(call).of_message(call.message.reruns)) is None:
            raise EvalError(RUN_GONE)
        return await planner.plan_again(run, Terms(), arguments.strategies, arguments.models)
    own = call.message.incoming.uploads
    has_own = any(upload.name not in arguments.instructions for upload in own)
    earlier = () if has_own else await _sent_earlier(call, arguments)
    attached = await _download(call, (*own, *earlier))
    files = {name: content for name, content in attached.items() if name not in arguments.instructions}
    if not files:
        dataset = await planner.dataset(arguments)
    elif arguments.dataset in (None, *files):
        try:
            whole = await asyncio.to_thread(read_uploads, files, arguments.columns)
        except DatasetError as error:
            raise EvalError(NOT_A_DATASET, problem=error) from error
        dataset = await asyncio.to_thread(sample, whole, arguments.limit, arguments.seed)
    else:
        raise EvalError(ONE_FILE)
    if arguments.dataset is None and not has_own:
        which = Wording(call.language).say(SENT_EARLIER if earlier else BUILT_IN)
        dataset = replace(dataset, notes=(which, *dataset.notes))
    return await planner.plan(arguments, dataset, attached)


async def _download(call: CommandCall, uploads: Sequence[Upload]) -> dict[str, bytes]:
    attached: dict[str, bytes] = {}
    for upload in uploads:
        if upload.name in attached:
            raise EvalError(SAME_NAME, name=upload.name)
        room = MAX_BYTES - sum(map(len, attached.values()))
        attached[upload.name] = await call.response.courier.download(upload, room)
    return attached


async def _sent_earlier(call: CommandCall, arguments: Arguments) -> list[Upload]:
    """The files of the latest message that has a dataset, or the one that is named."""
    if arguments.dataset and not is_dataset(arguments.dataset):
        return []
    own = {upload.name for upload in call.message.incoming.uploads}
    for said in await _said_before(call):
        names = [upload.name for upload in said.uploads if is_dataset(upload.name)]
        if arguments.dataset in names if arguments.dataset else names:
            others = set(names) - {arguments.dataset} if arguments.dataset else set()
            return [upload for upload in said.uploads if upload.name not in own | others]
    return []


async def _said_before(call: CommandCall) -> list[Incoming]:
    """Newest first. A thread is about one thing, so all of it counts. An open chat moves on with each question."""
    message, place = call.message, call.place
    if place.thread and call.bot.platforms[place.platform].has_threads:
        with suppress(PlatformError):
            return [*reversed(await call.response.courier.thread(message.incoming))]
    said = []
    for earlier in await call.bot.store.messages.latest(place.conversation, RECENT_MESSAGES, before=message.id):
        if message.received_at - earlier.received_at > RECENT_SECONDS:
            break
        said.append(earlier.incoming)
        if earlier.kind in (MessageKind.QUESTION, MessageKind.SETTING):
            break
    return said
