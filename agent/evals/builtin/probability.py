"""Probability and uncertainty: exact chances, as fractions."""

from fractions import Fraction
from math import comb

from agent.evals.builtin.puzzle import Dice, Puzzle
from agent.text.language import Language, Phrase

DRAW = Phrase(
    "A bag holds {red} red and {blue} blue balls. You draw {drawn} at random without replacement. "
    "What is the probability that exactly {wanted} will be red? Answer with a fraction in lowest terms.",
    "袋中有{red}个红球和{blue}个蓝球，从中不放回地随机取出{drawn}个。恰好取到{wanted}个红球的概率是多少？请用最简分数作答。",
)
WHICH_BOX = Phrase(
    "Box A holds {red_a} red and {blue_a} blue balls; box B holds {red_b} red and {blue_b} blue. A fair coin picks "
    "a box. {seen} What is the probability that it is box A? Answer with a fraction in lowest terms.",
    "甲盒有{red_a}个红球和{blue_a}个蓝球，乙盒有{red_b}个红球和{blue_b}个蓝球。抛一枚均匀的硬币选定一个盒子，{seen}"
    "选中的是甲盒的概率是多少？请用最简分数作答。",
)
# What was seen at each level, with its numbers of red and blue balls.
SIGHTINGS = (
    (Phrase("One ball drawn from it at random is red.", "从中随机取出一个球，是红球。"), 1, 0),
    (Phrase("Two balls drawn from it together at random are both red.", "从中一次随机取出两个球，都是红球。"), 2, 0),
    (
        Phrase(
            "Of three balls drawn from it together at random, exactly two are red.",
            "从中一次随机取出三个球，恰有两个红球。",
        ),
        2,
        1,
    ),
)


def draw(dice: Dice, level: int, language: Language) -> Puzzle:
    drawn = 2 + level
    red, blue, wanted = dice.roll(drawn, 12), dice.roll(drawn, 12), dice.roll(1, drawn)
    return DRAW(language, red=red, blue=blue, drawn=drawn, wanted=wanted), _chance(red, blue, wanted, drawn - wanted)


def which_box(dice: Dice, level: int, language: Language) -> Puzzle:
    red_a, blue_a, red_b, blue_b = (dice.roll(2, 9) for _ in range(4))
    seen, reds, blues = SIGHTINGS[level]
    from_a, from_b = _chance(red_a, blue_a, reds, blues), _chance(red_b, blue_b, reds, blues)
    question = WHICH_BOX(language, red_a=red_a, blue_a=blue_a, red_b=red_b, blue_b=blue_b, seen=seen(language))
    return question, from_a / (from_a + from_b)


def _chance(red: int, blue: int, reds_drawn: int, blues_drawn: int) -> Fraction:
    return Fraction(comb(red, reds_drawn) * comb(blue, blues_drawn), comb(red + blue, reds_drawn + blues_drawn))
