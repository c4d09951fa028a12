"""The first 30 questions. The checks have since been tuned on them."""

import math
from datetime import date

from benchmarks.accuracy.everyday.question import ask, clock_in, days_after, weekdays

FIRST = (
    ask(
        "The caterer charges $38.50 a head for 64 guests, plus an 18% service charge on the food. "
        "Give the food cost, the service charge and the total.",
        food := 38.5 * 64,
        food * 0.18,
        food * 1.18,
    ),
    ask(
        "We spent $7,420 on ads and got 1,855 clicks and 53 orders. What is the cost per click, and per order?",
        7420 / 1855,
        7420 / 53,
    ),
    ask(
        "A van cost £31,800 and will be worth £6,600 after 7 years. With straight-line depreciation, "
        "what is the yearly charge, and the book value after 3 years?",
        yearly := (31800 - 6600) / 7,
        31800 - 3 * yearly,
    ),
    ask(
        "Dana earns $27.40 an hour, and time and a half beyond 40 hours. She worked 47 hours. "
        "What are her overtime pay and her total pay?",
        overtime := 7 * 27.4 * 1.5,
        40 * 27.4 + overtime,
    ),
    ask(
        "Share €9,360 of office rent by headcount: Sales has 11 people, Support 7 and Finance 6. What does each pay?",
        *(9360 * people / 24 for people in (11, 7, 6)),
    ),
    ask(
        "The receipt says £1,137.60 including 20% VAT. What are the net amount and the VAT?",
        net := 1137.6 / 1.2,
        1137.6 - net,
    ),
    ask(
        "Write a two-line update for the board: we had 2,480 customers, lost 93 and won 217. "
        "State the new customer count and the churn rate in percent, to two decimals.",
        2480 - 93 + 217,
        100 * 93 / 2480,
    ),
    ask(
        "合同总价 486,000 元，签约付 30%，验收付 65%，其余是质保金。三笔款各是多少？",
        *(486000 * share for share in (0.3, 0.65, 0.05)),
    ),
    ask(
        "一件商品进价 68 元，售价 95 元，这个月卖了 1,340 件。销售额和毛利各是多少？",
        95 * 1340,
        (95 - 68) * 1340,
    ),
    ask(
        "出差 4 晚，酒店每晚 438 元，往返高铁每程 553 元，补贴 5 天每天 120 元，已预支 2,000 元。"
        "总费用是多少？还应补报多少？",
        trip := 4 * 438 + 2 * 553 + 5 * 120,
        trip - 2000,
    ),
    ask(
        "Fixed costs are $18,700 a month. Each unit sells for $64 and costs $37.50 to make. "
        "How many whole units must we sell a month to break even?",
        math.ceil(18700 / (64 - 37.5)),
    ),
    ask(
        "A supplier takes 12% off a list price of $4,350, and then another 5% off what is left. What do we pay?",
        4350 * 0.88 * 0.95,
    ),
    ask(
        "We bought 140 units at $12.60, 260 at $11.85 and 100 at $13.40. What is the average cost of a unit?",
        (140 * 12.6 + 260 * 11.85 + 100 * 13.4) / 500,
    ),
    ask(
        "Probation is 90 days from 17 August 2027, counting 18 August as day one. What is its last day?",
        days_after(2027, 8, 17, 90),
    ),
    ask(
        "The webinar starts at 09:30 on 20 July 2027 in New York. What time is that in Singapore, on a 24-hour clock?",
        clock_in("Asia/Singapore", "2027-07-20 09:30", "America/New_York"),
    ),
    ask(
        "How many days late is a payment that was due on 23 January 2028 and arrived on 9 April 2028?",
        (date(2028, 4, 9) - date(2028, 1, 23)).days,
    ),
    ask(
        "We run 14 instances at $0.192 an hour each, around the clock. What is the bill for a 31-day month?",
        14 * 0.192 * 24 * 31,
    ),
    ask(
        "Our users grew from 12,500 to 21,600 in three years. What is the compound annual growth rate, in percent?",
        100 * ((21600 / 12500) ** (1 / 3) - 1),
    ),
    ask(
        "Commission is 4% on the first $50,000 of sales and 6.5% on the rest. What is it on $83,400?",
        50000 * 0.04 + 33400 * 0.065,
    ),
    ask(
        "Support gets 1,320 tickets a week, each taking 14 minutes. An agent has 32 hours a week for tickets. "
        "How many agents do we need?",
        math.ceil(1320 * 14 / 60 / 32),
    ),
    ask(
        "A client pays us 8,750 Swiss francs. The rate is 1.072 euros to the franc, and the bank keeps 0.6%. "
        "How many euros arrive?",
        8750 * 1.072 * 0.994,
    ),
    ask(
        "Response times in ms were 212, 187, 954, 203, 176, 241, 198 and 330. What is the median?",
        sum(sorted((212, 187, 954, 203, 176, 241, 198, 330))[3:5]) / 2,
    ),
    ask(
        "The office floor is 18.4 m by 11.5 m. Carpet is €27 a square metre, and we order 8% extra for waste. "
        "What does it cost?",
        18.4 * 11.5 * 1.08 * 27,
    ),
    ask(
        "The disk holds 4,000 GB and is 71% full. It grows by 23 GB a day. In how many whole days will it pass 90%?",
        math.floor(4000 * (0.9 - 0.71) / 23) + 1,
    ),
    ask(
        "An overdue invoice of $16,900 bears simple interest at 9% a year. "
        "What is the interest for 52 days, with a 365-day year?",
        16900 * 0.09 * 52 / 365,
    ),
    ask(
        "仓库月初有 3,276 件，本月入库 1,890 件，出库 2,547 件，报损 38 件。月末库存是多少件？", 3276 + 1890 - 2547 - 38
    ),
    ask("货车百公里油耗 13.5 升，油价每升 7.84 元，跑 860 公里要多少油费？", 860 / 100 * 13.5 * 7.84),
    ask("上季度回款 264 万元，本季度回款 231 万元，环比下降了百分之多少？", 100 * (264 - 231) / 264),
    ask(
        "从 2027 年 11 月 3 日到 2027 年 12 月 17 日（含首尾两天），周一到周五一共有多少天？",
        weekdays(date(2027, 11, 3), date(2027, 12, 17)),
    ),
    ask(
        "快递首重 1 千克 12 元，续重每千克 4.5 元，不足 1 千克按 1 千克算。寄 17.3 千克要多少钱？",
        12 + 4.5 * math.ceil(16.3),
    ),
)
