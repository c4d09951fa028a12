"""30 more questions of the same mix, set aside for measuring."""

import math
from datetime import date

from benchmarks.accuracy.everyday.question import ask, clock_in, days_after, weekdays

SECOND = (
    ask(
        "A room block is 23 rooms for 3 nights at $164 a night, plus 13.5% hotel tax. "
        "Give the room cost, the tax and the total.",
        rooms := 23 * 3 * 164,
        rooms * 0.135,
        rooms * 1.135,
    ),
    ask(
        "The newsletter went to 14,400 people; 5,328 opened it and 612 clicked. "
        "What are the open rate and the click rate, as percentages of those it went to?",
        100 * 5328 / 14400,
        100 * 612 / 14400,
    ),
    ask(
        "We prepaid $20,340 for 18 months of insurance. What is the monthly expense, and what is still prepaid "
        "after 7 months?",
        monthly := 20340 / 18,
        20340 - 7 * monthly,
    ),
    ask(
        "A contractor billed 37.5 hours at £68 and 214 miles at £0.45. What are the labour, the mileage and the total?",
        labour := 37.5 * 68,
        mileage := 214 * 0.45,
        labour + mileage,
    ),
    ask(
        "Three partners split a profit of €74,250 in the ratio 5:4:2. How much does each partner get?",
        *(74250 * part / 11 for part in (5, 4, 2)),
    ),
    ask(
        "We paid $2,193 for a laptop after a 15% discount. What was the list price, and how much did we save?",
        listed := 2193 / 0.85,
        listed - 2193,
    ),
    ask(
        "Write a short note to the finance team: the budget was $56,000 and we spent $38,450 on staff and $21,330 on "
        "travel. State the total spent and the overrun in percent, to two decimals.",
        spent := 38450 + 21330,
        100 * (spent - 56000) / 56000,
    ),
    ask(
        "月薪 14,600 元，个人缴纳养老保险 8%、医疗保险 2%、公积金 12%。三项各扣多少？",
        *(14600 * share for share in (0.08, 0.02, 0.12)),
    ),
    ask(
        "含税价 67,800 元，增值税率 13%。不含税价和税额各是多少？",
        net := 67800 / 1.13,
        67800 - net,
    ),
    ask(
        "团建 46 人，门票每人 85 元，午餐每人 62 元，大巴 2 辆每辆 1,350 元，预算 12,000 元。"
        "总费用是多少？预算还剩多少？",
        outing := 46 * (85 + 62) + 2 * 1350,
        12000 - outing,
    ),
    ask(
        "We must ship 5,870 mugs. A carton holds 36, and a pallet holds 24 cartons. How many pallets do we need?",
        math.ceil(5870 / 36 / 24),
    ),
    ask(
        "Rent is €3,850 a month now, and rises by 3.5% each year. What is the monthly rent after two rises?",
        3850 * 1.035**2,
    ),
    ask(
        "Team A closed 84 tickets with a mean rating of 4.6, and team B closed 131 with a mean of 4.1. "
        "What is the mean rating over all the tickets, to two decimals?",
        (84 * 4.6 + 131 * 4.1) / 215,
    ),
    ask("An invoice dated 26 October 2027 is due 45 days later. On what date is it due?", days_after(2027, 10, 26, 45)),
    ask(
        "Our call is at 16:00 on 8 February 2028 in London. What time is that in Los Angeles, on a 24-hour clock?",
        clock_in("America/Los_Angeles", "2028-02-08 16:00", "Europe/London"),
    ),
    ask(
        "A container left on 19 May 2027 and arrived on 3 August 2027. How many days did it take?",
        (date(2027, 8, 3) - date(2027, 5, 19)).days,
    ),
    ask(
        "The office has 38 lamps of 45 W, on for 11 hours a day, 22 days a month. Power is $0.27 a kWh. "
        "What do they cost a month?",
        38 * 0.045 * 11 * 22 * 0.27,
    ),
    ask(
        "We put $48,000 on deposit at 4.2% a year, compounded monthly. What is the balance after 18 months?",
        48000 * (1 + 0.042 / 12) ** 18,
    ),
    ask(
        "Storage costs $0.023 a GB for the first 5,000 GB and $0.017 a GB beyond that. What do 13,750 GB cost?",
        5000 * 0.023 + 8750 * 0.017,
    ),
    ask(
        "We have $912,000 in the bank. Each month we spend $143,500 and take in $86,500. "
        "For how many months will the cash last?",
        912000 / (143500 - 86500),
    ),
    ask(
        "The card processor takes 2.9% plus $0.30 of each payment. We had 415 payments totalling $27,640. "
        "What do we keep?",
        27640 * (1 - 0.029) - 415 * 0.3,
    ),
    ask(
        "Deliveries took 6, 11, 4, 19, 8, 7, 13, 5 and 17 days. What is the mean, to one decimal?",
        sum((6, 11, 4, 19, 8, 7, 13, 5, 17)) / 9,
    ),
    ask(
        "A part costs us $23.80 to make. What price gives a gross margin of 32% of the price?",
        23.8 / (1 - 0.32),
    ),
    ask(
        "Our agreement promises 99.95% uptime. How many minutes of downtime does that allow in a 30-day month?",
        30 * 24 * 60 * (1 - 0.9995),
    ),
    ask(
        "A yearly licence costs £5,840. We cancel with 137 days left of a 365-day year, and get those days back "
        "less a £75 fee. What is the refund?",
        5840 * 137 / 365 - 75,
    ),
    ask(
        "账户期初余额 83,420 元，收到货款 46,750 元，支付工资 58,360 元，支付房租 12,800 元。期末余额是多少？",
        83420 + 46750 - 58360 - 12800,
    ),
    ask("办公室 326 平方米，租金每平方米每天 4.8 元，31 天的租金是多少？", 326 * 4.8 * 31),
    ask("去年销售额 1,840 万元，今年 2,139 万元，同比增长了百分之多少？", 100 * (2139 - 1840) / 1840),
    ask(
        "从 2028 年 3 月 6 日到 2028 年 4 月 25 日（含首尾两天），周一到周五一共有多少天？",
        weekdays(date(2028, 3, 6), date(2028, 4, 25)),
    ),
    ask(
        "停车第一小时 10 元，之后每半小时 3 元，不足半小时按半小时算。停 4 小时 40 分钟要多少钱？",
        10 + 3 * math.ceil(220 / 30),
    ),
)
