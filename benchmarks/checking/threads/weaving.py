"""A thread is woven from the messages that matter, each at its time, and everyday talk between them."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

from agent.checks.finishing.message_links import without_links
from benchmarks.checking.chat.golds import ask
from benchmarks.checking.rows import Post, Row

# It uses the thread's own subjects and words such as "decide" and "own", so that a search has much to pass over.
ENGLISH = (
    "Has anyone looked at {topic} since the standup?",
    "I left {n} comments on the doc about {topic}, mostly wording.",
    "No news on {topic} from my side.",
    "@{name} do you have ten minutes for {topic} later?",
    "We should not decide anything on {topic} in a hurry.",
    "Ticket {ticket} touches {topic}, though only its logging.",
    "Last year {topic} took longer than anyone had planned.",
    "I moved the notes on {topic} into the shared folder.",
    "Thanks @{name}, that helps.",
    "Back in {n} minutes, then I will read up on {topic}.",
    "Another team asked who owns their copy of the checklist for {topic}. Not us.",
    "The slide on {topic} has a typo in its title, fixing it.",
    "Can we keep questions about {topic} in this thread? I keep losing them.",
    "+1",
    "Reran the checks for ticket {ticket}, all green.",
    "I have a conflict at the next sync, so I will catch up on {topic} from the notes.",
)
CHINESE = (
    "{topic}的文档我看过了，留了 {n} 条意见，都是措辞问题。",
    "{topic}我这边暂时没有新消息。",
    "@{name} 等会儿有空聊一下{topic}吗？",
    "{topic}先别急着决定，大家再想想。",
    "工单 {ticket} 提到了{topic}，不过只是改个说明。",
    "去年{topic}花的时间比预想的长。",
    "{topic}的会议记录放到共享盘了。",
    "收到，谢谢 @{name}",
    "我离开 {n} 分钟，回来再看{topic}。",
    "别的组在问他们那份{topic}清单谁负责，跟我们无关。",
    "关于{topic}的问题都发在这里吧，免得找不到。",
    "好的",
)


@dataclass(frozen=True)
class Thread:
    name: str
    posts: tuple[Post, ...]
    marked: Mapping[str, Post]

    def ask(self, name: str, question: str, says: str, also: str = "", *, by: str = "", **golds: object) -> Row:
        """The messages that `says` names hold the answer. A link may also go to those in `also`, which lead to it.

        It is asked ten minutes after the last message, by default by whoever wrote the first.
        """
        asker = next(post for post in self.posts if by in ("", post.author))
        row = ask(name, question, **golds)
        return replace(
            row,
            name=f"threads-{self.name}-{name}",
            kind="thread",
            subject=self.name,
            is_right=lambda reply, answer: row.is_right(without_links(reply), answer),
            gold=f"{row.gold}; said in {' | '.join(self.marked[mark].text for mark in says.split())}",
            on_slack=True,
            posts=(*self.posts, replace(asker, at=self.posts[-1].at + 600, text=question)),
            says=tuple(self.marked[mark].ts for mark in says.split()),
            may_cite=tuple(self.marked[mark].ts for mark in f"{says} {also}".split()),
        )


def woven(name: str, length: int, zones: Mapping[str, str], topics: Mapping[Sequence[str], str], script: str) -> Thread:
    """Each line of `script` is "mark | 2026-12-01 09:00 | Name | words", in the first person's zone. A backslash
    continues it.

    `topics` gives the subjects, parted by commas, for each set of patterns.
    """
    zone, marked = ZoneInfo(next(iter(zones.values()))), {}
    for line in script.strip().splitlines():
        mark, when, author, text = (" ".join(cell.split()) for cell in line.split("|"))
        marked[mark] = Post(datetime.fromisoformat(when).replace(tzinfo=zone).timestamp(), author, zones[author], text)

    chance, posts = random.Random(name), list(marked.values())
    gaps = [(first.at, last.at) for first, last in pairwise(posts) if last.at - first.at > 180]
    for start, end in chance.choices(gaps, [min(end - start, 86400) for start, end in gaps], k=length - len(posts)):
        author, other = chance.sample(list(zones), 2)
        patterns, subjects = chance.choice(list(topics.items()))
        words = {"name": other, "n": chance.randint(2, 25), "ticket": chance.randint(4100, 4999)}
        text = chance.choice(patterns).format(topic=chance.choice(subjects.split(", ")), **words)
        posts.append(Post(chance.uniform(start + 60, end - 60), author, zones[author], text))
    return Thread(name, tuple(sorted(posts, key=lambda post: post.at)), marked)
