import pytest

from agent.checks.evidence import Evidence
from agent.checks.findings import Finding
from agent.checks.tables import faults_in_tables
from agent.types import Attachment, Check, KeptTable, Question, Source, Verdict

TABLES = (KeptTable("b.xlsx/Costs", "1"), KeptTable("b.xlsx/Projects", "2", ("B7 does not tie",)))
TEXT = "| stray | 1 |\n# Costs\n| Rent | 900 |\n# Projects\n| Total | 70 |"


@pytest.mark.parametrize(("cited", "is_doubted"), [("Rent", False), ("Total", True), ("stray", True)])
def test_a_look_up_is_doubted_only_for_the_sheet_that_it_cites(cited, is_doubted):
    question = Question("How much?", attachments=(Attachment("b.xlsx", tables=TABLES),))
    evidence = Evidence(question, pages=(Source("b.xlsx", "", TEXT),))
    finding = Finding(
        Check("it", Verdict.GIVEN, ""), lines=tuple(each for each in evidence.lines if cited in each.text)
    )
    assert bool(faults_in_tables(evidence, [finding])) is is_doubted
