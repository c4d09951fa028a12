"""The threads that prompts and code may be tuned on."""

from datetime import date

from benchmarks.checking.threads.weaving import CHINESE, ENGLISH, woven

PAYMENTS = woven(
    "payments",
    40,
    dict.fromkeys(("周敏", "高远", "何静"), "Asia/Shanghai"),
    {CHINESE: "监控面板, 值班表, 告警规则"},
    """
    down | 2026-12-08 10:12 | 周敏 | 支付回调从现在起全部失败，开始排查。
    restart | 2026-12-08 10:40 | 高远 | 决定先重启网关。
    instead | 2026-12-08 10:55 | 高远 | 不重启了，查到是证书过期，改为更换证书。
    up | 2026-12-08 11:47 | 何静 | 回调此刻已全部恢复。
    report | 2026-12-08 12:05 | 何静 | 故障报告我来写，后天交。
    """,
)
WAREHOUSE = woven(
    "warehouse",
    600,
    {"Ines": "Europe/Lisbon", "Kofi": "Africa/Accra", "Ruth": "Europe/London"},
    {ENGLISH: "the stock count, the scanners, the label printers, the night shift, the loading bay"},
    """
    root | 2026-11-02 09:00 | Ines | Thread for this year's stock count.
    day | 2026-11-02 11:20 | Ines | Decided: the stock count is on 21 November.
    scanners | 2026-11-03 15:05 | Kofi | I will rent the scanners, 14 of them.
    moved | 2026-11-05 10:30 | Ines | The auditors cannot come on the 21st, so we do it a week later.
    rota | 2026-11-06 16:45 | Ruth | The rota is mine.
    end | 2026-11-11 17:00 | Kofi | Off for today.
    """,
)

QUESTIONS = (
    PAYMENTS.ask("length", "这次故障持续了多少分钟？", "down up", states=95),
    PAYMENTS.ask("summary", "我们最后是怎么处理的？报告谁写？", "instead report", "restart up", holds=["证书", "何静"]),
    WAREHOUSE.ask("day", "When is the stock count?", "moved", "day", states=date(2026, 11, 28)),
    WAREHOUSE.ask("owners", "Who owns what?", "scanners rota", "root day moved", holds=["Kofi", "scanners", "Ruth"]),
)
