"""Code holds a reading to its word."""

import json
import random

import pytest

from agent.checks.evidence import Evidence, Program
from agent.checks.looking_up import looked_up
from agent.checks.reading import Reading, parsed
from agent.checks.sentences import lines_of, sentences_of
from agent.checks.verdicts import findings_of
from agent.notation import equations_in
from agent.tools.results import ProgramResult
from agent.types import Question, Source, Verdict

ASKED = "Ann and Dee ordered 3 chairs. How did it go?"


def judged(sentence, line="Nothing.", results=(), beside="", **claim):
    """E1 is the question's first sentence, E3 the line, and E4 what stands beside it."""
    check = Program("", "", tuple(results)) if results else None
    evidence = Evidence(Question(ASKED), pages=(Source("file", "", f"{line}\n{beside}"),), check=check)
    reading = Reading.model_validate({"claims": [{"s": 1, "is": "ok", "by": "E3"} | claim]})
    return [finding.check for finding in findings_of([reading], [sentence], evidence, None)]


def is_confirmed(checks):
    return bool(checks) and all(check.verdict.confirmed for check in checks)


@pytest.mark.parametrize(
    ("sentence", "line", "beside"),
    [
        ("Revenue was $1.2 million.", "Revenue came to $1,204,330.", ""),
        ("Revenue was $1.2 million in 2026.", "| Revenue | 1,204 |", "2026, in thousands"),
        ("收入为 120.4 万元。", "收入 1,204,000 元", ""),
        ("Die Miete beträgt 1.250,50 €.", "Rent: EUR 1,250.50", ""),
        ("It fell 12%.", "Change: -12%", ""),
        ("It closes at 8 PM.", '"Tuesday": "11:30-20:00"', ""),
        ("It was signed on April 18, 2024 [1].", "Date: 2024-04-18", ""),
        ("It was 108% on January 31, 2023.", "101% and 108% as of January 31, 2024 and 2023", ""),
        ("The gap is 5.5 hours.", "Difference: 5:30:00", ""),
        ("It is on 31 October at 06:00.", "定在 10 月 31 日我这边的早上 6 点。", ""),
        ("It was paused on the 21st.", "paused 2026-12-21 14:30:00+13:00", ""),
        ("The gaps are on 25, 27 and 29 December.", "2014-12-25, 2014-12-27, 2014-12-29", ""),
        ("She is away 5–9 May.", "away 2027-05-05 to 2027-05-09", ""),
        ("She is away May 5-9.", "away 2027-05-05 to 2027-05-09", ""),
        ("3 月 2、4、6 日值班。", "2027-03-02 2027-03-04 2027-03-06", ""),
        ("2 月 2 日至 14 日放假。", "放假：2027-02-02 到 2027-02-14", ""),
        ("The rest comes on 13 January.", "[(30, datetime.date(2027, 1, 13))]", ""),
        ("It takes 4 h 15.", "duration 255 min", ""),
        ("It takes 5 hours 30 minutes.", "Mon: 5h30", ""),
        ("She closed 20 tasks.", "Alice 8h 20 tasks", ""),
        ("共 500 日元。", "JPY 500", ""),
        ("Notice is thirty days.", "Notice: 30 days", ""),
        ("The 3 chairs cost $90.", "Total $90", ""),
        ("Laptops go to Priya.", "Broken laptops go to Priya Raman.", ""),
    ],
)
def test_a_figure_is_found_in_any_notation(sentence, line, beside):
    assert is_confirmed(judged(sentence, line, beside=beside))


@pytest.mark.parametrize(
    ("sentence", "line", "beside"),
    [
        ("Managers get 30 days.", "Managers get 90 days.", "Staff get 30 days."),
        ("It cost €806,154.", "Actual: CNY 806,154", ""),
        ("The fee is $1.2 million.", "The fee is $1,200.", ""),
        ("It was signed in 2023.", "Signed on 2024-04-18.", ""),
        ("It was signed on the 4th.", "Signed on 2024-04-18.", ""),
        ("We signed 18.", "Signed on 2024-04-18.", ""),
        ("On 18 April, 18 signed.", "Signed on 2024-04-18.", ""),
        ("It cost $18, 18 April says.", "Signed on 2024-04-18.", ""),
        ("She is away 4–9 May.", "away 2027-05-05 to 2027-05-09", ""),
        ("It takes 4 h 15.", "duration 4 h, 15 people", ""),
        ("It closes at 8 AM.", "Closes 20:00", ""),
        ("Parking is $5 million a day.", "Parking costs $5 a day.", "We have two million customers."),
        ("There are 3.", "There are 4.", ""),
        ('It says "laptops are replaced within the week".', "Broken laptops go to Priya Raman.", ""),
    ],
)
def test_the_readers_word_alone_confirms_nothing(sentence, line, beside):
    assert not is_confirmed(judged(sentence, line, beside=beside))


@pytest.mark.parametrize("by", ["", "E99", "R1", "S1", "S7", "the file"])
def test_a_statement_needs_evidence_that_exists(by):
    assert not is_confirmed(judged("It went well.", by=by))


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        ("(450-400)/400*100", Verdict.COMPUTED),
        ("(450-400)/400", Verdict.COMPUTED),
        ("(450-400)/450*100", Verdict.WRONG),
        ("12.5", Verdict.UNCONFIRMED),
        ("100/8", Verdict.UNCONFIRMED),
        ("450-437.5", Verdict.UNCONFIRMED),
        ("450/0", Verdict.UNCONFIRMED),
        ("__import__('os')", Verdict.UNCONFIRMED),
    ],
)
def test_a_formula_must_rest_on_what_is_cited_and_evaluate(formula, verdict):
    [check] = judged("Sales rose 12.5%.", "Sales went from 400 to 450.", sums={"12.5%": formula})
    assert check.verdict is verdict
    assert all(equation.holds for equation in equations_in(check.evidence))


@pytest.mark.parametrize(("sentence", "confirmed"), [("Ann won.", True), ("Dee won.", False)])
def test_a_name_must_be_the_one_that_was_computed(sentence, confirmed):
    assert is_confirmed(judged(sentence, results=[ProgramResult("winner", ("Ann",))], by="R1")) is confirmed


def test_a_false_sum_is_wrong_though_the_reader_passes_it_and_its_evidence_is_true():
    [check] = judged("So 10 / 1.1881 = 7.996.", **{"is": "none"})
    assert (check.claim, check.verdict, check.evidence) == ("7.996", Verdict.WRONG, "10 / 1.1881 ≈ 8.4168")


def test_a_slip_in_a_percentage_is_corrected_in_its_own_terms():
    [check] = judged("(25,867 / 66,608) * 100 = 38.82%", **{"is": "none"})
    assert check.evidence == "(25,867 / 66,608) * 100 ≈ 38.8347%"


def test_an_ambiguous_notation_is_never_wrong():
    assert judged("3 × €1.250 + €250 = €4.000", **{"is": "none"}) == []


def test_a_reason_with_a_false_sum_in_it_is_not_shown():
    [check] = judged("It is $95.", "Total $90", why="3 × 30 = 91", **{"is": "wrong"})
    assert "Total $90" in check.evidence


def test_a_reading_may_be_loosely_typed():
    text = '{"claims":[{"s":"S1","is":"wrong","by":["E2"],"why":null}],'
    text += '"none":["S2"],"typed":[],"basis":"Net","compute":false}'
    reading = parsed(Reading, text)
    assert (reading.claims[0].sentence, reading.claims[0].by, reading.none, reading.basis) == (1, "E2", [2], ["Net"])


def test_a_sentence_that_the_reading_passes_over_is_unconfirmed():
    assert [check.verdict for check in judged("It went well.", s=2)] == [Verdict.UNCONFIRMED]


@pytest.mark.parametrize("seed", range(30))
def test_whatever_the_reading_says_a_figure_that_its_evidence_lacks_is_never_confirmed(seed):
    chance = random.Random(seed)
    values = chance.sample(range(2200, 9000), 8)
    text = "\n".join(f"Item {chr(65 + n)} costs ${value:,}." for n, value in enumerate(values))
    evidence = Evidence(Question("What do they cost?"), pages=(Source("list", "", text),))
    for _ in range(20):
        said, cited = chance.choice([*values, 9137]), chance.sample(range(8), chance.randint(0, 4))
        by = " ".join([*(f"E{n + 2}" for n in cited), *chance.sample(["E1", "R1", "S1", "E400"], 2)])
        formula = chance.choice([f"{said}", f"{said} + 0 * {values[0]}", f"{said - 1000} + 1000", "x", ""])
        claim = {"s": 1, "is": chance.choice(["ok", "said"]), "by": by, "sums": {f"${said:,}": formula}}
        reading = parsed(Reading, json.dumps({"claims": [claim]}))
        findings = findings_of([reading], [f"It costs ${said:,}."], evidence, None)
        assert all(each.verdict.confirmed for each in findings) == (said in [values[n] for n in cited])


def test_code_alone_looks_figures_up_and_redoes_sums():
    evidence = Evidence(Question("Add 20% VAT."), pages=(Source("quote", "", "A chair is $399.50.\nSales 1,204,330"),))
    text = "Net is 3 × $399.50 = $1,198.50. VAT is 20% of $1,198.50 = $293.70. Sales were 1.2 million, or 77 a head."
    verdicts = {each.check.claim: each.verdict for each in looked_up(sentences_of(text), evidence)}
    assert [verdicts[claim] for claim in ("$399.50", "$1,198.50", "$293.70", "1.2 million", "77")] == [
        *("given", "computed", "wrong", "given", "unconfirmed")
    ]


def test_code_alone_finds_an_exact_half_whichever_way_it_was_rounded():
    for cents in range(100, 300):
        evidence = Evidence(Question("The mean?"), pages=(Source("sheet", "", f"mean {cents / 100:.2f}5"),))
        text = " or ".join(f"${(cents + away) / 100:.2f}" for away in (-1, 0, 1, 2))
        verdicts = [each.check.verdict for each in looked_up([text], evidence)]
        assert verdicts == ["unconfirmed", "given", "given", "unconfirmed"], text


def test_a_reply_is_cut_into_sentences_and_rows_without_its_code():
    reply = "It is $4.50. Dr. Lee agrees!\n好的。再见\n| a. B | 2 |\n|---|---|\n```python\nx = 1\n```\n```\nsum: 9\n```"
    assert sentences_of(reply) == ["It is $4.50.", "Dr. Lee agrees!", "好的。", "再见", "| a. B | 2 |", "sum: 9"]


@pytest.mark.parametrize("text", ["a, " * 900, "x" * 3000, "字，" * 900, "one two " * 400])
def test_no_word_of_the_evidence_is_lost_in_cutting_it(text):
    assert "".join("".join(lines_of(text)).split()) == "".join(text.split())
