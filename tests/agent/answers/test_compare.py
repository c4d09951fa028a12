import pytest
import pytest_asyncio
from hypothesis import given
from hypothesis import strategies as st

from agent.answers.compare import Comparer
from agent.answers.precision import STRICT

pytestmark = pytest.mark.asyncio(loop_scope="module")


def pairs(table):
    return [tuple(side.strip() for side in row.split(" | ")) for row in table.strip().splitlines()]


SAME = pairs(r"""
    0.5 | 1/2
    \frac{1}{2} | 0.5
    $\dfrac12$ | ½
    1\frac{4}{5} | 1.8
    1 1/2 | 1½
    -\frac{3}{8} | −0.375
    $18 | 18.0
    18 eggs | 18
    18 个 | 18 eggs
    18个鸡蛋 | 18
    $18 per day | 18 dollars
    -$5 | $-5.00
    US$5 | 5美元
    ￥30 | 三十元
    5 km | 5公里
    5\text{ km} | 5 kilometres
    12 cm² | 12 square centimeters
    12平方米 | 12 m^2
    60 mph | 60 miles per hour
    90^\circ | 90 degrees
    20°C | 20 摄氏度
    10 N | 10
    3rd | 3
    三只猫 | 3只
    seven apples | 7
    1,250.00 | 1250
    \$32,\!348 | 32348
    1 000 000 | 1e6
    1.5 \times 10^{3} | 1500
    25% | 0.25
    25\% | 25
    百分之二十五 | 25 percent
    33.3% | 0.3333333333
    一万五 | 15000
    一百零五 | 105
    两千三百万 | 23,000,000
    1.2亿 | 120 million
    3万元 | 30000
    三千克 | 3 kg
    负三点五 | -3.5
    三分之二 | two thirds
    twenty-one | 21
    One hundred and five | 105
    a dozen | 12
    half | 0.5
    １８ | 18
    0.30000000000000004 | 0.3
    17.999999999999996 | 18
    3.33 | 3.3333333
    about 0.67 | 2/3
    2024-03-05 | March 5th, 2024
    5 March 2024 | 2024年3月5日
    Tuesday, March 5, 2024 | 2024-03-05 00:00:00
    12/25/1937 | 25.12.1937
    三月五日 | Mar 5
    3:30 p.m. | 15:30:00
    下午三点半 | 15:30
    12 AM | midnight
    Friday | 星期五
    周日 | Sun
    Yes | True
    是 | true
    不是 | False
    No, 91 is not prime | False
    9.8 is larger | 9.8
    9.8 更大 | 9.8
    9.8 更大 | 9.8 is greater than 9.11
    9.8比9.11大 | 9.8
    9.8 > 9.11 | 9.8
    x = 5 | 5
    1/4 or 25% | 0.25
    \frac{1}{3} \approx 0.33 | 1/3
    She has 18 eggs left | 18
    一共有18个 | 18
    Total: 18 | 18
    18 (eggs) | 18
    The Pacific Ocean. | pacific ocean
    The capital is Paris | Paris
    [1, 2, 3] | 1, 2 and 3
    ['ant', 'bee'] | ant bee
    甲、乙、丙 | 甲，乙，丙
    {1, 2} | \{2, 1\}
    (0.5, 2) | \left( \frac{1}{2}, 2 \right)
    x = 1 or x = 2 | 1, 2
    x = 3 or x = 2 | [2, 3]
    x = 3 or x = 2 | 2, 3
    x=2 或 x=3 | [2, 3]
    x=2 或 x=3 | 2, 3
    Alice is taller | Alice
    (B) right midfielder | (B)
    B. Paris | B
    18 (6 × 3) | 18
    1.234,50 € | 1234.5
    2,5 | 2.5
    45k | 45000
    6/8 | 0.75
    9:30 | 09:30:00
    March | 3月
    It is Canberra | Canberra
    The capital of Australia is Canberra | Canberra
    $7.13 | 7.125
    3.3 | 3.3333333333333335
    2\sqrt{3} | \sqrt{12}
    2√3 | 3.4641016151377544
    2*sqrt(3) | 3.46
    2π | 6.283185307179586
    2**10 | 1024
    (x+1)^2 | x^2 + 2x + 1
    y = 2x + 3 | y = 3 + 2x
    1 < x \le 3 | (1, 3]
    (2, \infty) | (2, inf)
""")

DIFFERENT = pairs(r"""
    9.8 | 9.11
    10 more | 10 fewer
    10 more | 10 更少
    Alice is taller | Alice is older
    x = 3 or x = 2 | 3
    x=2 或 x=3 | 3
    x = 3, y = 2 | 2, 3
    $7.12 | 7.125
    7.13 | 7.125
    3.4 | 3.3333333333333335
    3.0 | 3.0333333333333335
    3 | 3.4
    3.0 | 3.04321
    3.3 | 3.3333333
    3.34 | 3.3333333
    9.11 | 9.112
    0.01 | 0.01432
    1000001 | 1000000
    100000000000000000001 | 100000000000000000000
    1000000000000.5 | 1000000000000
    1.5 million | 1534567
    1e-20 | 0
    0.0000001 | 2^{-30}
    -5 | 5
    5 km | 5 m
    5 km | 5 eggs
    5千米 | 5米
    5 mW | 5 MW
    5 m | 5 m²
    60 km/h | 60 km
    20°C | 20°F
    $5 | 5元
    $5 | 5 cents
    $5 per day | $5 per week
    3 cats | 3 dogs
    3 km north | 3 km south
    5% | 0.05%
    5 million | 5
    5M | 5
    5k | 5
    3万 | 3
    3 or 4 | 3
    3 or 4 | 4
    3 or 4 | 3, 4
    3或4 | 3
    三四个 | 34
    四川 | 4
    三角形 | 3
    一样大 | 1
    One Direction | 1
    3只猫 | 3只狗
    3-4 | 3
    3-4 | 1-2
    18 (actually 20) | 18
    5 (million) | 5
    02/04/2024 | 01/02/2024
    A-B-C | A-C-B
    3 to 4 | 3
    18? | 18
    maybe 18 | 18
    not 18 | 18
    It is not 18 | 18
    不是18 | 18
    at least 18 | 18
    18 or more | 18
    18个以上 | 18
    十多个 | 10
    两个半小时 | 2
    two and a half | 2
    3 squared | 3
    3的平方 | 3
    3 hours 20 minutes | 3
    5 pm | 5
    5! | 5
    2x | 2
    3i | 3
    2\sqrt{3} | 2
    2\pi | 2
    2² | 22
    52_8 | 52
    1 2 | 12
    1,2 | 12
    1/0 | 1
    x = 5 | y = 5
    x > 5 | 5
    x + y = 0 | 0
    Alice has 5 | Bob has 5
    9.8 is not larger | 9.8
    9.8 is larger | 9.8 is smaller
    9.8 is less than 9.11 | 9.8
    9.11 is larger than 9.8 | 9.8
    9.11比9.8大 | 9.8
    Yes | No
    Yes | 1
    Yes, 5 | Yes, 6
    yes, no, yes | yes
    Yes, but only on Mondays | Yes
    2024-03-05 | 2024-05-03
    03/05/2024 | 2024-03-05
    March 5, 2023 | 2024-03-05
    March 2024 | 2024-03-05
    Monday, March 5 | Tuesday, March 5
    3:30 AM | 15:30
    Monday or Tuesday | Monday
    1, 2, 3 | 3, 2, 1
    2, 90 | 90, 2
    1 2 3 | 3 2 1
    no, yes, no | yes, no, no
    a < b, c < d | c < d, a < b
    1,2 | 1,20
    18 (6 × 3) | 324
    (B) right midfielder | (C)
    (B) or (C) | (B)
    (B) Rome | (B) Paris
    1, 2 | 1, 2, 3
    (1, 2) | [1, 2]
    [1, 2) | 1, 2
    Paris | Paris, Texas
    listen | silent
    cat | act
    C++ | C
    x^2 | x^3
    1e999999999 | 1
    9^9^9^9 | 1
    9^{9^{9^{9}}} | 2
""")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def comparer():
    comparer = Comparer(deadline=60)
    yield comparer
    await comparer.aclose()


@pytest.mark.parametrize(("a", "b"), SAME)
async def test_spellings_of_one_answer_are_the_same(comparer, a, b):
    assert await comparer.same(a, b)
    assert await comparer.same(b, a)


@pytest.mark.parametrize(("a", "b"), DIFFERENT)
async def test_different_or_doubtful_answers_are_not(comparer, a, b):
    assert not await comparer.same(a, b)
    assert not await comparer.same(b, a)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("B", "Paris", True),
        ("(b)", "B. Paris", True),
        ("C", "0.5", True),
        ("A and C", "CA", True),
        ("A", "Paris", False),
        ("A", "AC", False),
        ("A or B", "A", False),
    ],
)
async def test_an_option_is_its_letter_or_its_text(comparer, a, b, expected):
    assert await comparer.same(a, b, ("Rome", "Paris", "1/2")) is expected


JARS = "How many jars are in 5 crates of 18 jars?"


@pytest.mark.parametrize(
    ("question", "a", "b", "expected"),
    [
        (JARS, "18 times 5 is 90 jars", "90", True),
        (JARS, "5箱一共有90罐", "90", True),
        (JARS, "90 jars (18 × 5)", "90", True),
        (JARS, "90 jars (18 × 5)", "Total jars: 90", True),
        (JARS, "There are 90 jars in 5 crates.", "90", True),
        (JARS, "Total jars 90", "90", True),
        (JARS, "There are 90 jars in 5 crates.", "5", False),
        (JARS, "There are 90 jars in 6 crates.", "90", False),
        (JARS, "18 times 6 is 90", "90", False),
        (JARS, "18 times 5 is not 90", "90", False),
        (JARS, "80 jars (18 × 5)", "90", False),
        (JARS, "90 (18)", "90", False),
        (JARS, "90 minus 5", "90", False),
        (JARS, "Total minus 90", "90", False),
        (JARS, "1 in 5 crates", "1", False),
        (JARS, "5:30", "30", False),
        (JARS, "5, and the remainder is 3", "3", False),
        ("What percent of 200 is 1?", "50%", "0.5", False),
        ("What percent of 200 is 1?", "0.5 (50%)", "0.5", False),
        ("What percent of 200 is 1?", "0.5%", "0.5", True),
        ("1 是 200 的百分之几？", "50%", "0.5", False),
        ("A coin lands heads 50% of the time. What is the chance of tails?", "50%", "0.5", True),
        ("Which is larger, 9.8 or 9.11?", "9.8 is smaller", "9.8", False),
        ("Which is larger, 9.8 or 9.11?", "The smaller one is 9.8", "9.8", False),
        ("Which is larger, 9.8 or 9.11?", "9.8 is larger", "9.8", True),
        ("Which is smaller, 9.8 or 9.11?", "9.11 is smaller", "9.11", True),
        ("9.8 和 9.11 谁大", "9.11 更小", "9.11", False),
        ("9.8 和 9.11 哪个更大？", "9.8 is smaller", "9.8", False),
        ("9.8 和 9.11 谁大", "9.8比9.11大", "9.8", True),
        ("Bob is shorter than Alice. Who is taller?", "Alice is taller", "Alice", True),
        ("Bob is shorter than Alice. Who is taller?", "Bob is shorter", "Bob", False),
        ("91 是质数吗？", "91 不是质数", "False", True),
        ("91 是不是质数", "91 是质数", "True", True),
        ("Is 91 prime?", "91 is not prime", "False", True),
        ("91 是质数吗？", "91 不是质数", "True", False),
        ("91 是合数吗？", "91 不是质数", "False", False),
        ("91 不是质数吗？", "91 不是质数", "False", False),
    ],
)
async def test_the_question_decides_what_an_answer_means(comparer, question, a, b, expected):
    assert await comparer.same(a, b, question=question) is expected
    assert await comparer.same(b, a, question=question) is expected


async def test_a_comparison_in_words_does_not_match_a_gold(comparer):
    assert await comparer.matches("Alice is shorter", "Alice", STRICT) is None


async def test_an_option_that_only_the_question_lists_is_its_letter_or_its_text(comparer):
    question = "Who? Options:\n(A) goalkeeper\n(B) right midfielder"

    assert await comparer.same("right midfielder", "(B)", question=question)
    assert not await comparer.same("goalkeeper", "(B)", question=question)
    assert not await comparer.same("(B) goalkeeper", "(B)", question=question)
    assert not await comparer.same("A, B", "B, A", question=question)


async def test_printed_lines_are_a_list(comparer):
    assert await comparer.same("2\n3\n5\n", "2, 3 and 5")
    assert not await comparer.same("2\n300\n", "2300")


async def test_nothing_is_not_an_answer(comparer):
    assert not await comparer.same("", " ")


@pytest.mark.parametrize("unit", ["{", "(", "9", "9^", "1,", "$", "*", "一万", "\\text{", "a ", "one million "])
@pytest.mark.parametrize("count", [150, 1_000_000])
async def test_hostile_sizes_are_refused(comparer, unit, count):
    assert not await comparer.same(unit * count, "7")


@given(st.integers(-(10**30), 10**30), st.integers(1, 1000))
async def test_whole_numbers_are_the_same_only_when_equal(comparer, number, gap):
    assert await comparer.same(f"{number:,}", str(number))
    assert not await comparer.same(f"{number:,}", str(number + gap))


ANSWERS = st.sampled_from([side for pair in SAME + DIFFERENT for side in pair]) | st.text(max_size=12)


@given(ANSWERS, ANSWERS)
async def test_any_two_texts_compare_alike_both_ways(comparer, a, b):
    assert await comparer.same(a, b) == await comparer.same(b, a)
