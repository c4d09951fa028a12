import pytest

from agent.answers.reviews import read_review
from agent.steps import StepKind
from agent.types import Source, Status
from tests.fakes.model import Failure

QUESTION = "What is 6 times 7?"
ACCEPT = "Check: fine.\nVerdict: right"
REJECT = "Check: no.\nVerdict: wrong\nHint: It is true that 6 times 6 is 36, but that is not correct here."
PASSAGE = Source("Tables", "https://example.org/tables", "Six sevens are forty-two.")
REFUSAL = Failure(400, {"error": {"code": "1301", "message": "Unsafe or sensitive content"}})


def script(desk, **changes):
    replies = {"plan": "Multiply.", "attempt": r"So \boxed{42}", "review": ACCEPT, "polish": "Six sevens. Answer: 42"}
    desk.script(**replies | changes)


async def test_it_plans_attempts_reviews_and_writes_up(desk):
    script(desk)
    answer = await desk.ask(QUESTION, "reflect")
    assert desk.tasks == ["plan", "attempt", "review", "polish"]
    assert (answer.text, answer.short, answer.status) == ("Six sevens. Answer: 42", "42", Status.REVIEWED)
    assert "Multiply." in desk.prompts("attempt")[0]


async def test_a_rejection_is_retried_with_its_hint(desk):
    script(desk, attempt=["The final answer is 36", "The final answer is 42"], review=[REJECT, ACCEPT])
    answer = await desk.ask(QUESTION, "reflect")
    assert (answer.short, answer.status) == ("42", Status.REVIEWED)
    assert "It is true that 6 times 6" in desk.prompts("attempt")[1]


async def test_running_out_of_attempts_is_disputed(desk):
    script(desk, review=REJECT)
    answer = await desk.ask(QUESTION, "reflect")
    assert (answer.status, desk.tasks.count("attempt")) == (Status.DISPUTED, 10)
    assert answer.objection.startswith("It is true that")


async def test_an_unreadable_verdict_ends_the_loop_unchecked(desk):
    script(desk, review="Hard to say")
    answer = await desk.ask(QUESTION, "reflect")
    assert (answer.status, desk.tasks.count("attempt")) == (Status.UNCHECKED, 1)
    assert desk.steps(StepKind.NO_VERDICT)


async def test_a_write_up_that_changes_the_answer_is_dropped(desk):
    script(desk, polish="The final answer is 41")
    answer = await desk.ask(QUESTION, "reflect")
    assert (answer.text, answer.short) == (r"So \boxed{42}", "42")


async def test_search_results_reach_the_attempt(desk):
    script(desk)
    await desk.finds(PASSAGE)
    await desk.ask(QUESTION, "reflect")
    assert desk.web.queries == [QUESTION]
    assert PASSAGE.text in desk.prompts("attempt")[0]
    assert desk.steps(StepKind.SEARCH) == ["1. [Tables](https://example.org/tables)"]


async def test_a_failed_search_is_traced_and_the_answer_goes_on(desk):
    script(desk)
    await desk.finds(status=403)
    answer = await desk.ask(QUESTION, "reflect")
    assert answer.status is Status.REVIEWED
    assert desk.steps(StepKind.SEARCH_FAILED)


async def test_a_refused_passage_is_sent_once_and_the_answer_says_so(desk):
    script(desk, plan=lambda prompt: REFUSAL if PASSAGE.text in prompt else "Multiply.")
    await desk.finds(PASSAGE)
    answer = await desk.ask(QUESTION, "reflect")
    assert sum(PASSAGE.text in str(body) for body in desk.model.requests) == 1
    assert (answer.short, answer.status) == ("42", Status.REVIEWED)
    assert "refused the search results" in answer.text


@pytest.mark.parametrize(
    ("reply", "accepted"),
    [
        ("Verdict: right", True),
        ("Check: nothing is wrong.\n**Verdict:** Correct.\nHint: none", True),
        ("Check: 6 × 7 = 42. Verdict: right", True),
        ("### Verdict\nRight", True),
        ("结论：正确", True),
        ('{"verdict": "correct", "hint": ""}', True),
        (REJECT, False),
        ("Verdict: incorrect - the right answer is 42", False),
        ("Verdict: not correct", False),
        ("Check: 有误。\nVerdict: 不正确\nHint: 正确答案是 42", False),
        ('{"verdict": false, "hint": "true"}', False),
        ("Verdict: wrong\nHint: to earn a verdict: right, multiply", False),
        ("Hard to say", None),
        ("Verdict: hard to say\nHint: it may be right", None),
        ("Verdict: right or wrong", None),
        ("Verdict: right\nVerdict: wrong", None),
        ("This is true and correct.", None),
    ],
)
def test_the_verdict_is_read_from_its_own_field(reply, accepted):
    assert read_review(reply).verdict is accepted


async def test_a_rejected_answer_stays_disputed_when_it_comes_again_and_the_budget_ends(desk):
    desk.script(plan="Multiply.", attempt="The final answer is 80", review="Verdict: wrong\nHint: count again")
    answer = await desk.ask("What is 18 times 5?", "reflect", calls=4)
    assert (answer.status, answer.objection) == (Status.DISPUTED, "count again")
