import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.answers.choices import options_in
from agent.answers.extract import final_answer, stated_answer

CITIES = ("Rome", "Paris", "A city in Spain", "Both (A) and (B)")


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("The final answer is 18.", "18"),
        ("The final answer is $18$. I hope it is correct.", "18"),
        ("### The final answer is: 9.8", "9.8"),
        ("### The final answer is:\n\n**Alice**\n", "Alice"),
        ("**The final answer is 42.**", "42"),
        ("**Final Answer:** $1,250.00", "$1,250.00"),
        ("**Answer**: 7 km\r\nThanks", "7 km"),
        ("__Answer:__ 7", "7"),
        ("## Final Answer\n\n12", "12"),
        ("**Final Answer**\n\\[\n\\frac{1}{2}\n\\]", r"\frac{1}{2}"),
        ("Answer:\n```\n[1, 2]\n```", "[1, 2]"),
        ("Answer:\n- Ann\n- Bob\n\nDone", "Ann, Bob"),
        ("The answer is as follows:\n12", "12"),
        ("ANSWER: $B$", "B"),
        ("The\xa0answer\xa0is\xa07", "7"),
        ("Answer: -3", "-3"),
        ("Answer: .5", ".5"),
        ("Answer: 2**10", "2**10"),
        ("Answer: $5 or $7", "$5 or $7"),
        ("Answer: Dr. John F. Kennedy. He won.", "Dr. John F. Kennedy"),
        ("Answer: 3 p.m. Tuesday", "3 p.m. Tuesday"),
        ("The answer is 12, because 3 × 4 = 12.", "12"),
        ("The answer is 3. Or maybe 4.", "3. Or maybe 4"),
        ("The answer is, therefore, 12.", "12"),
        ("The correct option is (C).", "(C)"),
        ("<answer>12</answer>", "12"),
        ('{"reason": "sums", "answer": "12"}', "12"),
        (r"So $\boxed{\frac{\sqrt{3}}{2}}$ it is.", r"\frac{\sqrt{3}}{2}"),
        (r"\boxed{\text{Evelyn}}", "Evelyn"),
        (r"\boxed{\{1, 2\}}", r"\{1, 2\}"),
        (r"The roots are $\boxed{1}$ and $\boxed{-2}$.", "1, -2"),
        (r"\boxed{3} or \boxed{4}", "3 or 4"),
        (r"The final answer is $\boxed{1.5}$ million.", "1.5 million"),
        (r"The final answer is \boxed{3} or 4.", "3 or 4"),
        (r"We get \boxed{3}. No, the answer is 4.", "4"),
        ("The final answer is \\boxed{5}.\n\nCheck: the answer is positive, as expected.", "5"),
        ("最终答案是 42。\n希望这个答案是你想要的。", "42"),
        ("最终答案是堪培拉。\n这个答案是众所周知的。", "堪培拉"),
        ("\\boxed{90}\nThe answer is in jars.", "90"),
        ("The final answer is Canberra. The answer is well known.", "Canberra"),
        ("The final answer is B. So the answer is 12.", "B"),
        ("The final answer is 3. Hm, the answer is 4. The answer is even.", "4"),
        ("The final answer is red. Wait, the answer is blue.", "blue"),
        ("We get \\boxed{12}, so the answer is (B).", "(B)"),
        ("\\boxed{3}\nThe final answer is impossible.", "impossible"),
        ("#### 63", "63"),
        ("3 + 4 = 7\nA: 7", "7"),
        ("<think>the sample had #### 4</think> #### 63", "63"),
        ("The answer is 4</think>Answer: 5<think>the answer is 6", "5"),
        ("The answer is 5.\n#### Check\nIt fits.", "5"),
        ("The answer is 5. This answer is correct.", "5"),
        ("The answer is 5. Note that the answer is an integer.", "5"),
        ("The answer is 5. If the answer is 6, the sum is off.", "5"),
        ("The final answer is 5.\nTo check the answer: 5 + 1 = 6.", "5"),
        ("The final answer is not enough information.", "not enough information"),
        ("Answer: 5\nFormat: The final answer is <answer>", "5"),
        ("答案：Ｂ", "B"),
        ("所以答案是１８个。解释完毕。", "18个"),
        ("**最终答案：**9.8 更大", "9.8 更大"),
        ("最终答案为：\n\n星期五", "星期五"),
        ("【答案】AC", "AC"),
        ("综上，故选 B。", "B"),
        ("故选：BD．", "BD"),
        ("答：一共有18个。", "一共有18个"),
        ("答案是5。这个答案是正确的。", "5"),
        ("答案是否定的。", "否定的"),
    ],
)
def test_the_last_stated_answer_is_taken(reply, answer):
    assert stated_answer(reply) == answer


@pytest.mark.parametrize(
    "reply",
    ["", "It comes to 18.", "The answer is", "The answer is not 5.", r"\boxed{12", r"\boxed{}", "<think>Answer: 4"],
)
def test_some_replies_state_none(reply):
    assert stated_answer(reply) is None


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Paris.", "Paris"),
        ("9.8 is larger than 9.11.", "9.8"),
        ("It comes to $1,250.00.", "$1,250.00"),
        ("**Step 1:** add.\nThat gives **18** eggs from 3 hens.", "18"),
        ("First 3 × 6.\nSo after 2 days she sells 18 eggs.", "18"),
        ("先算乘法。\n所以她卖了18个。", "18"),
        ("No, it is not. It equals 7 × 13.", "No"),
        ("Let me think.\nIt could be 3 or 4.", None),
        ("Hello! How can I help?", None),
        ("<think>perhaps 12</think>", None),
    ],
)
def test_an_unstated_answer_gets_a_best_effort(reply, answer):
    assert final_answer(reply) == answer


@pytest.mark.parametrize(
    ("reply", "letters"),
    [
        ("b", "B"),
        ("**B**", "B"),
        ("B. Paris", "B"),
        ("B\n\nRome is in Italy.", "B"),
        ("Answer: B Paris", "B"),
        ("Answer: **B) Paris**, not (A)", "B"),
        ("The answer is option B.", "B"),
        ("The answer is paris.", "B"),
        ("The answer is A city in Spain.", "C"),
        ("The answer is (D) Both (A) and (B).", "D"),
        ("Answer: C, A", "AC"),
        ("Answer: (A) Rome and (B) Paris", "AB"),
        ("答案：A、C", "AC"),
        ("答案是B选项", "B"),
        ("Rome is in Italy.\nSo (B) fits best.", "B"),
        ("Answer: A or B", None),
        ("Answer: (A) Rome or (B) Paris", None),
        ("Answer: A/B", None),
        ("Answer: not (B)", None),
        ("Answer: E", None),
        ("(a) Find the river. (b) Find the", None),
        ("Answer: A big town", None),
        ("A. Rome is old.\nB. Paris is large.", None),
    ],
)
def test_with_options_the_answer_is_letters(reply, letters):
    assert final_answer(reply, CITIES) == letters


@pytest.mark.parametrize(
    "question",
    [
        "Which?\nOptions:\n(A) red\n(B) dark blue",
        "Which? A. red B. dark blue\nEnd with your answer.",
        "哪个？\nA．red\nB．dark blue",
        "A: I lie.\nB: So do I.\nWhich?\nA) red\nB) dark blue",
    ],
)
def test_options_are_found_in_a_question(question):
    assert options_in(question) == ("red", "dark blue")


@pytest.mark.parametrize("unit", ["{", r"\boxed{", "answer is ", "<think>", "**", "#", " ", "\n", "9", "(A) ", r"\("])
def test_a_megabyte_of_noise_does_not_hide_the_answer(unit):
    noise = unit * (1_000_000 // len(unit))
    assert final_answer(f"{noise}</think>\nThe final answer is 7") == "7"
    assert final_answer(f"Answer: {noise}") != "7"
    assert final_answer(noise, CITIES) != "B"


@given(st.text(max_size=200), st.integers())
def test_a_closing_statement_wins_over_any_text(text, number):
    final_answer(text, CITIES)
    assert final_answer(f"{text}\nThe final answer is {number}.") == str(number)
