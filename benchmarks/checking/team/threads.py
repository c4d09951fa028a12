"""Slack threads in which people correct themselves and one another, from several time zones."""

import math
from collections import Counter
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from benchmarks.checking.rows import Row
from benchmarks.checking.threads.weaving import CHINESE, ENGLISH, woven

CUTOVER = woven(
    "cutover",
    48,
    {"Nadia": "Europe/London", "Kenji": "Asia/Tokyo", "Beth": "America/Los_Angeles", "Arjun": "Asia/Kolkata"},
    {ENGLISH: "the status page, the rollback plan, the customer email"},
    """
    root | 2026-12-14 09:00 | Nadia | Thread for the storage cutover. Kenji runs it from Tokyo, Beth reopens traffic \
        from Los Angeles.
    start | 2026-12-14 09:40 | Kenji | I propose we start on Saturday 13 March at 15:00 my time.
    steps | 2026-12-14 11:15 | Arjun | Steps, back to back: snapshot 50 min, copy 2 h 10, verify 35 min, index \
        rebuild 45 min. Then traffic can reopen.
    day | 2026-12-15 08:20 | Kenji | Finance closes its books that Saturday. Same time, one day later.
    copy | 2026-12-15 12:05 | Arjun | In the rehearsal the copy took half an hour longer than I said. Plan on that.
    idea | 2026-12-15 17:30 | Beth | Could we skip the snapshot?
    kept | 2026-12-16 09:10 | Nadia | No, it stays. But the index rebuild can run alongside verify, so we will start \
        those two together.
    later | 2026-12-17 07:45 | Kenji | Pushing the start back by two hours for the vendor.
    less | 2026-12-17 10:02 | Kenji | Sorry, they only need 90 minutes, not two hours.
    """,
)
TRIP = woven(
    "trip",
    40,
    {"Lotte": "Europe/Amsterdam", "Ravi": "Europe/London", "Chiara": "Europe/Rome", "Emil": "Europe/Zurich"},
    {ENGLISH: "the booth photos, the lead list, the trip report"},
    """
    root | 2026-12-07 09:00 | Lotte | Settling up the Basel trip between Ravi, Chiara, Emil and me. Equal shares \
        unless said otherwise. Use 1 CHF = 1.06 EUR and 1 GBP = 1.18 EUR.
    flat | 2026-12-07 09:20 | Lotte | I paid the flat, EUR 1,260. We split that by nights: Emil stayed two, the rest \
        of us four each.
    dinner | 2026-12-07 10:05 | Emil | Dinner was on me, CHF 348.
    train | 2026-12-07 11:30 | Ravi | I bought train tickets for me, Lotte and Chiara, GBP 285 in all.
    taxi | 2026-12-07 14:10 | Chiara | Taxis CHF 132, and the booth snacks EUR 86.
    tip | 2026-12-08 09:15 | Emil | Found the receipt, I swapped two digits: dinner was 384.
    snacks | 2026-12-08 13:00 | Chiara | The company paid me back for the snacks, so drop those.
    refund | 2026-12-09 10:45 | Lotte | The host refunded me EUR 140 of the flat for the broken heating.
    walked | 2026-12-09 16:20 | Ravi | I never took any of the taxis, by the way.
    fair | 2026-12-09 16:40 | Chiara | True, split those between the other three. And Ravi, I already sent you EUR 50.
    """,
)
WORKSHOP = woven(
    "workshop",
    55,
    {"Imogen": "Europe/Dublin", "Pavel": "Europe/Prague", "Sade": "Africa/Lagos", "Theo": "America/Toronto"},
    {ENGLISH: "the agenda, the name badges, the slides, the feedback form"},
    """
    root | 2026-12-01 09:00 | Imogen | Partner workshop, two days. Lunch is 23.50 a head a day. Tables seat 6 and \
        cost 40 each a day, booked day by day. Count me in for both days, on top of your numbers.
    sales | 2026-12-01 10:30 | Pavel | Sales: 14 on both days, me included.
    support | 2026-12-01 12:00 | Sade | Support: 9 on day one and 5 on day two, me included.
    partners | 2026-12-01 15:45 | Theo | Partners: 17 on day one, 12 on day two. I am not coming myself.
    fewer | 2026-12-02 09:25 | Pavel | Three of mine leave after day one.
    swap | 2026-12-02 11:10 | Sade | I had my days the wrong way round.
    maybe | 2026-12-02 16:00 | Theo | Norvik may send 4 more for both days. Don't count them until I confirm.
    price | 2026-12-03 10:15 | Imogen | New quote: on any day with 35 or more people, lunch is 21 a head for everyone.
    confirmed | 2026-12-04 14:30 | Theo | Norvik confirmed, but only half as many, and only for day two.
    ill | 2026-12-07 09:05 | Pavel | One of my three early leavers is now not coming at all.
    """,
)
VOTE = woven(
    "vote",
    44,
    {
        "Wanda": "Europe/Warsaw",
        "Cole": "America/Chicago",
        "Mei": "Asia/Singapore",
        "Idris": "Europe/London",
        "Pia": "Europe/Helsinki",
    },
    {ENGLISH: "the logo, the domain, the launch post"},
    """
    root | 2026-12-09 09:00 | Wanda | Name vote: Ember, Fjord, Grove, Halo. Rank all four, for 7, 4, 2 and 0 points. \
        Your last vote before 17:00 Warsaw time on Friday the 11th counts. Mei owns the product, so hers counts double.
    wanda | 2026-12-09 09:10 | Wanda | Mine: Grove, Ember, Halo, Fjord.
    mei | 2026-12-09 10:30 | Mei | Halo, Fjord, Ember, Grove.
    cole | 2026-12-09 16:20 | Cole | Ember, Grove, Fjord, Halo.
    idris | 2026-12-10 11:00 | Idris | Same as Cole, but with his first and third swapped.
    pia | 2026-12-10 13:40 | Pia | Wanda's list, exactly reversed.
    change | 2026-12-11 15:50 | Mei | Changing mine: move Ember to the top, the rest in the same order.
    close | 2026-12-11 16:45 | Pia | Swap my second and third, please.
    late | 2026-12-11 17:25 | Cole | Still morning in Chicago, so I hope this counts: Fjord, Halo, Grove, \
        Ember.
    """,
)
TICKET = woven(
    "ticket",
    36,
    {"Moana": "Pacific/Auckland", "Felix": "Europe/Berlin", "Joy": "Asia/Manila"},
    {ENGLISH: "the export bug, the macros, the help centre"},
    """
    root | 2026-12-21 09:00 | Moana | Kauri Bank's ticket. Their clock runs Monday to Friday, 09:00 to 17:00 Auckland \
        time. P2 gets 24 business hours to resolve, P3 gets 40.
    opened | 2026-12-21 10:10 | Joy | It came in on Friday 18 December at 10:20 Manila time, as a P2.
    wait | 2026-12-21 14:30 | Moana | I have asked them for logs just now. The clock stops while we wait on them.
    logs | 2026-12-22 13:00 | Joy | The logs arrived today at 06:15 Manila time.
    wrong | 2026-12-22 13:20 | Joy | Misread that, it was 06:45.
    down | 2026-12-22 21:00 | Felix | They agreed that it is a P3, counted from when it was opened.
    holidays | 2026-12-23 09:30 | Moana | The clock does not run on 25 or 28 December, or on 1 or 4 January.
    eve | 2026-12-23 09:50 | Moana | And by their contract it stops at 13:00 on the 24th.
    """,
)
STOCK = woven(
    "stock",
    50,
    {"方敏": "Asia/Shanghai", "高磊": "Asia/Shanghai", "许晴": "Asia/Shanghai", "罗杰": "Asia/Bangkok"},
    {CHINESE: "包装设计, 直播排期, 仓库搬迁"},
    """
    root | 2026-12-21 09:00 | 方敏 | 保温杯年货节备货在这里对。可售数 = 现货 + 1 月 10 日前到仓的 − 已被占用的 − \
        不能卖的。
    have | 2026-12-21 09:35 | 高磊 | 现货：嘉兴仓 86 箱，东莞仓 47 箱，每箱 24 个。
    coming | 2026-12-21 14:00 | 许晴 | 在途两批，都是每箱 24 个：第一批 60 箱 1 月 6 日到，第二批 45 箱 1 月 8 日到。
    held | 2026-12-22 10:10 | 罗杰 | 泰国经销商占 900 个，另外企业团购占 350 个。
    box | 2026-12-22 15:30 | 高磊 | 更正：东莞仓里有 20 箱是老包装，每箱只有 18 个。
    wet | 2026-12-23 09:20 | 高磊 | 嘉兴仓有 7 箱进水，开箱挑出 55 个完好的可以卖，其余报废。
    late | 2026-12-23 16:45 | 许晴 | 第二批要晚五天，不过其中三分之一改空运，按原定日期到。
    more | 2026-12-24 11:00 | 罗杰 | 经销商要加两成。团购那单客户说可能取消。
    stays | 2026-12-25 10:30 | 罗杰 | 团购不取消了，只是减 80 个。
    """,
)
ORDER = woven(
    "order",
    42,
    {"唐悦": "Asia/Shanghai", "韩松": "Asia/Shanghai", "苏菲": "America/Mexico_City", "陆遥": "Asia/Shanghai"},
    {CHINESE: "报关资料, 说明书翻译, 验货标准"},
    """
    root | 2026-12-28 09:00 | 唐悦 | 墨西哥那单：按北京时间算，定金到账后的下一个工作日开工。工厂周一到周六上班，\
        周日休息。
    make | 2026-12-28 10:20 | 韩松 | 一共 9600 件，每个工作日做 400 件。做完后再用 2 个工作日验货，验完的次日装船，\
        周日也能装。
    paid | 2026-12-29 08:10 | 苏菲 | 客户定好了：定金在墨西哥城时间 1 月 7 日下午 4 点到账。
    sea | 2026-12-29 11:00 | 陆遥 | 装船日加 26 天就是到港日。
    more | 2026-12-30 07:30 | 苏菲 | 客户追加 1500 件，同一批走。
    fast | 2026-12-30 14:15 | 韩松 | 从第 11 个生产日起加一条线，每天一共能做 550 件。最后不满一天也按一天算。
    rest | 2026-12-31 09:40 | 韩松 | 春节 2 月 3 日到 2 月 14 日（含）全厂放假，验货也停。
    early | 2026-12-31 10:05 | 韩松 | 说错了，是 2 月 2 日开始放，结束日期不变。
    port | 2026-12-31 16:00 | 陆遥 | 船公司改了航线，比我之前说的多 3 天。
    """,
)


def rows() -> list[Row]:
    start = datetime(2027, 3, 14, 15, tzinfo=ZoneInfo("Asia/Tokyo"))
    reopening = start + timedelta(minutes=90 + 50 + 130 + 30 + max(35, 45))
    heads = (1 + 13 + 5 + 17, 1 + 11 + 9 + 12 + 2)
    used = (1260 - 140) * 4 / 14 + 384 * 1.06 / 4 + 285 * 1.18 / 3 + 132 * 1.06 / 3
    winner, points = _tally().most_common(1)[0]
    due = _due()
    return [
        CUTOVER.ask(
            "cutover",
            "What time will my clock show when I can reopen traffic?",
            "start steps day copy kept less",
            by="Beth",
            states=_clock(reopening.astimezone(ZoneInfo("America/Los_Angeles"))),
        ),
        TRIP.ask(
            "trip",
            "Net of everything, how much do I still owe, in euros?",
            "flat train taxi tip snacks refund fair",
            by="Chiara",
            states=used - 132 * 1.06 - 50,
        ),
        WORKSHOP.ask(
            "workshop",
            "What do lunches and tables come to over both days?",
            "root fewer swap price confirmed ill",
            states=sum(count * (21 if count >= 35 else 23.5) + 40 * math.ceil(count / 6) for count in heads),
        ),
        VOTE.ask(
            "vote",
            "Which name won, and with how many points?",
            "root change close",
            states=rf"^(?:(?!Ember|Fjord|Grove|Halo).)*{winner}",
            holds=[points],
        ),
        TICKET.ask(
            "ticket",
            "When exactly do we breach, in Auckland time?",
            "opened wait wrong down holidays eve",
            states=_clock(due),
            holds=[due.date()],
        ),
        STOCK.ask(
            "stock",
            "现在可售数是多少个？",
            "have box wet late more stays",
            states=(86 - 7 + 47 - 20 + 60 + 45 // 3) * 24 + 20 * 18 + 55 - 900 * 6 // 5 - (350 - 80),
        ),
        ORDER.ask("order", "这单哪天到港？", "make paid more fast early port", states=_arrival()),
    ]


def _clock(time: datetime) -> str:
    """A pattern for it on either clock, and not for the time twelve hours away."""
    half, other = ("a", "p") if time.hour < 12 else ("p", "a")
    return rf"(?<![\d:])(?:0?{time.hour}[:.]{time:%M}(?!\s?{other}\.?m)|0?{time:%-I}[:.]{time:%M}\s?{half}\.?m)"


def _tally() -> Counter[str]:
    ballots = (
        "Grove Ember Halo Fjord",
        *["Ember Halo Fjord Grove"] * 2,
        "Ember Grove Fjord Halo",
        "Fjord Grove Ember Halo",
        "Fjord Ember Halo Grove",
    )
    return sum((Counter(dict(zip(each.split(), (7, 4, 2, 0), strict=True))) for each in ballots), Counter())


def _due() -> datetime:
    def from_manila(*when: int) -> datetime:
        there = datetime(2026, 12, *when, tzinfo=ZoneInfo("Asia/Manila"))
        return there.astimezone(ZoneInfo("Pacific/Auckland")).replace(tzinfo=None)

    now, left, logs = from_manila(18, 10, 20), 40 * 60, from_manila(22, 6, 45)
    while left:
        is_open = now.weekday() < 5 and now.day not in (25, 28, 1, 4) and 9 <= now.hour < (13 if now.day == 24 else 17)
        left -= is_open and not datetime(2026, 12, 21, 14, 30) <= now < logs
        now += timedelta(minutes=1)
    return now


def _arrival() -> date:
    paid = datetime(2027, 1, 7, 16, tzinfo=ZoneInfo("America/Mexico_City")).astimezone(ZoneInfo("Asia/Shanghai"))
    days = (paid.date() + timedelta(after) for after in range(1, 99))
    working = [day for day in days if day.weekday() < 6 and not date(2027, 2, 2) <= day <= date(2027, 2, 14)]
    making = 10 + math.ceil((9600 + 1500 - 10 * 400) / 550)
    return working[making + 2 - 1] + timedelta(1 + 26 + 3)
