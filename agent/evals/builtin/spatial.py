"""Spatial and temporal: keep track of a place or a date."""

from datetime import date, timedelta

from agent.evals.builtin.puzzle import Dice, Puzzle
from agent.text.language import Language, Phrase

ROBOT = Phrase(
    "A robot starts at (0, 0) facing {heading}; x grows to the east and y to the north. "
    "It goes {first} forward, {moves}. What is its final {axis} coordinate?",
    "机器人从(0, 0)出发，面朝{heading}，x轴正方向为东，y轴正方向为北。"
    "它先前进{first}格，{moves}。它最终的{axis}坐标是多少？",
)
# A place is a complex number, so that a turn is a multiplication.
HEADINGS = {Phrase("east", "东"): 1, Phrase("north", "北"): 1j, Phrase("west", "西"): -1, Phrase("south", "南"): -1j}
TURNS = {
    Phrase("turns left and goes {steps}", "左转后前进{steps}格"): 1j,
    Phrase("turns right and goes {steps}", "右转后前进{steps}格"): -1j,
    Phrase("turns around and goes {steps}", "掉头后前进{steps}格"): -1,
}

WEEKDAYS = Phrase(
    "{start} is a {known}. How many {wanted}s are there from that day to {end}, both days included?",
    "{start}是{known}。从这天到{end}（含首尾两天），一共有多少个{wanted}？",
)
DATE = Phrase("{day.day} {month} {day.year}", "{day.year}年{day.month}月{day.day}日")
DAYS = {
    "en": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    "zh": ("星期一", "星期二", "星期三", "星期四", "星期五", "星期六", "星期日"),
}
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def robot(dice: Dice, level: int, language: Language) -> Puzzle:
    heading = dice.pick(list(HEADINGS))
    first = dice.roll(1, 9)
    direction = HEADINGS[heading]
    place = first * direction
    moves = []
    for _ in range(2 + 2 * level):
        turn, steps = dice.pick(list(TURNS)), dice.roll(1, 9)
        direction *= TURNS[turn]
        place += steps * direction
        moves.append(turn(language, steps=steps))
    axis = dice.pick("xy")
    route = ("，" if language == "zh" else ", ").join(moves)
    question = ROBOT(language, heading=heading(language), first=first, moves=route, axis=axis)
    return question, int(place.real if axis == "x" else place.imag)


def weekdays(dice: Dice, level: int, language: Language) -> Puzzle:
    start = date(2020, 1, 1) + timedelta(dice.roll(0, 3650))
    span = dice.roll(*((15, 40), (60, 150), (300, 800))[level])
    end = start + timedelta(span)
    wanted = dice.roll(0, 6)
    question = WEEKDAYS(
        language,
        start=DATE(language, day=start, month=MONTHS[start.month - 1]),
        end=DATE(language, day=end, month=MONTHS[end.month - 1]),
        known=DAYS[language][start.weekday()],
        wanted=DAYS[language][wanted],
    )
    return question, len(range((wanted - start.weekday()) % 7, span + 1, 7))
