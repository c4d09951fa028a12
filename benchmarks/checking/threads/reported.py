"""The threads of the published figure. Nothing is tuned on them."""

from datetime import date

from benchmarks.checking.threads.weaving import CHINESE, ENGLISH, woven

INCIDENT = woven(
    "incident",
    30,
    {"Maya": "Europe/Berlin", "Tom": "America/New_York", "Priya": "Europe/Berlin"},
    {ENGLISH: "the dashboards, the runbook, the alert rules"},
    """
    down | 2026-12-15 14:07 | Maya | Checkout has just started returning 502 for everyone. Opening an incident.
    guess | 2026-12-15 14:19 | Tom | My guess is DNS.
    false | 2026-12-15 15:02 | Priya | Looks like it is back.
    still | 2026-12-15 15:04 | Priya | No, that was a cached page. Still down for everyone.
    cause | 2026-12-15 16:10 | Priya | Found it: the noon deploy leaks database connections, and the pool ran dry.
    up | 2026-12-15 16:52 | Maya | Rollback finished this minute, and checkout works again.
    token | 2026-12-15 17:01 | Tom | The emergency database token expires today at 15:00 my time.
    writer | 2026-12-15 17:06 | Tom | I can write the postmortem.
    taken | 2026-12-15 17:20 | Priya | Tom is off from tomorrow, so I am taking the postmortem over from him.
    """,
)
RELEASE = woven(
    "release",
    113,
    {"Olu": "Europe/London", "Greta": "Europe/Stockholm", "Sam": "Europe/London", "Dana": "Europe/London"},
    {ENGLISH: "the 4.0 release, the installer, the release notes, the beta group, the translations"},
    """
    root | 2026-11-16 09:00 | Olu | Planning thread for the 4.0 release.
    ask | 2026-11-16 09:02 | Greta | Do we keep the 32-bit build?
    drop | 2026-11-16 09:04 | Olu | No. Decision: 4.0 ships without the 32-bit build.
    price | 2026-11-16 15:30 | Dana | Agreed with finance: the upgrade costs £49.
    notes | 2026-11-17 10:10 | Sam | I'll own the release notes.
    freeze | 2026-11-17 16:00 | Olu | Code freeze is the day after tomorrow.
    installer | 2026-11-18 09:45 | Greta | Signing the installer is on me.
    free | 2026-11-18 14:20 | Dana | Finance changed their mind. Forget the £49: existing customers upgrade for free.
    idea | 2026-11-18 17:05 | Sam | We could also charge £19 for priority support, just a thought.
    """,
)
OFFICE = woven(
    "office",
    240,
    dict.fromkeys(("林芳", "赵磊", "孙悦", "马超"), "Asia/Shanghai"),
    {CHINESE: "搬家, 工位, 网络布线, 门禁, 会议室, 旧家具"},
    """
    root | 2026-12-01 09:30 | 林芳 | 办公室搬迁的事都在这里讨论。
    day | 2026-12-01 14:00 | 林芳 | 定了：12 月 19 日搬家。
    first | 2026-12-02 10:15 | 赵磊 | 搬家公司就选顺达，报价 18600 元。
    network | 2026-12-02 16:40 | 马超 | 网络布线我来负责。
    second | 2026-12-04 11:05 | 赵磊 | 顺达不给保险，不用他们了。改用安捷，已经签约，21400 元。
    cards | 2026-12-07 09:50 | 孙悦 | 门禁卡归我，明天下午三点前把照片发给我。
    later | 2026-12-08 15:25 | 林芳 | 物业说那天电梯检修，原定日期作废，往后推一周。
    handed | 2026-12-09 13:10 | 马超 | 我要出差，布线的事已经交给赵磊了。
    end | 2026-12-10 18:00 | 孙悦 | 今天先到这里。
    """,
)
MIGRATION = woven(
    "migration",
    500,
    {"Nora": "Europe/Amsterdam", "陈伟": "Asia/Shanghai", "Felix": "Europe/Amsterdam", "刘洋": "Asia/Shanghai"},
    {
        ENGLISH: "the migration, the backups, the cutover, the replicas, the old cluster",
        CHINESE: "数据迁移, 备份, 切换演练, 只读副本, 旧集群",
    },
    """
    root | 2026-10-12 09:00 | Nora | Everything about moving the orders database goes here.
    region | 2026-10-12 13:30 | Nora | Decision: the new cluster goes in Frankfurt.
    keep | 2026-10-13 08:20 | 陈伟 | 和法务确认过了：旧集群的备份保留 180 天。
    began | 2026-10-14 03:15 | 刘洋 | 全量复制现在开始。
    ended | 2026-10-14 10:45 | 刘洋 | 全量复制刚刚完成。
    moved | 2026-10-16 09:10 | 陈伟 | 法兰克福没有容量了。已和 Nora 商定，新集群改放在都柏林。
    rollback | 2026-10-19 11:00 | Felix | The rollback plan is mine, I will have it reviewed by Friday.
    window | 2026-10-20 08:40 | 刘洋 | 正式切换定在 10 月 31 日我这边的早上 6 点。
    end | 2026-10-22 17:30 | Felix | Signing off.
    """,
)
CONFERENCE = woven(
    "conference",
    1000,
    {"Alice": "America/Chicago", "Ben": "America/Chicago", "Carmen": "America/Denver", "Dev": "America/Chicago"},
    {ENGLISH: "the venue, the catering, the keynote, the badges, the budget, the livestream, the sponsors"},
    """
    root | 2026-11-02 08:30 | Alice | One thread for the spring customer conference, please.
    hall | 2026-11-03 10:00 | Alice | Decided: the venue is Harbor Hall.
    budget | 2026-11-04 14:15 | Ben | The catering budget is approved at $12,000.
    keynote | 2026-11-06 09:40 | Carmen | Confirmed: Dr. Okafor gives the keynote.
    stream | 2026-11-09 16:20 | Dev | We agreed in the call to livestream every talk.
    flood | 2026-11-11 11:05 | Alice | Harbor Hall cancelled after a flood. I have signed with Linden House instead.
    more | 2026-11-13 13:50 | Ben | Another $2,500 was approved for catering, on top of the earlier amount.
    badges | 2026-11-16 10:25 | Carmen | Badges are my job from here on.
    scrap | 2026-11-18 15:35 | Dev | Legal said no, so scrap what we agreed in the call: no talk goes out live.
    end | 2026-11-24 17:00 | Ben | Have a good holiday, all.
    """,
)

QUESTIONS = (
    INCIDENT.ask("length", "How long was the outage, in minutes?", "down up", "false still", states=165),
    INCIDENT.ask("cause", "What caused it?", "cause", "guess up", states="connection|pool"),
    INCIDENT.ask("token", "How many minutes are left before the token expires?", "token", states=210),
    INCIDENT.ask("writer", "Who is writing the postmortem?", "taken", "writer", states="Priya"),
    RELEASE.ask("build", "What did we decide about 32-bit?", "drop", "ask", states="without|drop|no 32|not "),
    RELEASE.ask(
        "price", "What will existing customers pay for the upgrade?", "free", "price idea", states="free|nothing|£0"
    ),
    RELEASE.ask("freeze", "On what date is the code freeze?", "freeze", states=date(2026, 11, 19)),
    RELEASE.ask(
        "summary",
        "What did we decide, and who owns what?",
        "drop free notes installer",
        "ask price freeze idea",
        holds=["32-bit", "free", "Sam", "release notes", "Greta", "installer"],
    ),
    OFFICE.ask("day", "我们到底哪天搬家？", "later", "day", states=date(2026, 12, 26)),
    OFFICE.ask("dearer", "现在这家搬家公司比最初选的贵多少？", "first second", states=2800),
    OFFICE.ask("photos", "门禁卡照片的截止日期是哪天？", "cards", states=date(2026, 12, 8)),
    OFFICE.ask("network", "网络布线现在谁负责？", "handed", "network", states="赵磊"),
    MIGRATION.ask("region", "Where will the new cluster be?", "moved", "region", states="Dublin"),
    MIGRATION.ask("copy", "全量复制用了几个小时？", "began ended", by="陈伟", states=7.5),
    MIGRATION.ask("backups", "For how many days do we keep the old cluster's backups?", "keep", states=180),
    MIGRATION.ask(
        "cutover",
        "When is the cutover, in my time?",
        "window",
        states=date(2026, 10, 30),
        holds=[r"23:00|11(?::00)? ?p"],
    ),
    CONFERENCE.ask("venue", "Which venue did we settle on?", "flood", "hall", states="Linden House"),
    CONFERENCE.ask("catering", "How much is approved for catering in all?", "budget more", states=14500),
    CONFERENCE.ask("stream", "Are we livestreaming the talks?", "scrap", "stream", states=r"\bno\b|\bnot\b"),
    CONFERENCE.ask("people", "主题演讲是谁讲？胸牌谁负责？", "keynote badges", by="Ben", holds=["Okafor", "Carmen"]),
)
