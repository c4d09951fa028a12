import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

import agent
from agent.evals.report import write_reports
from agent.evals.types import Grade
from tests.fakes.results import COT, DIRECT, HOSTILE, Scripted, hostile_run, make_items


@pytest.fixture
def write(tmp_path):
    def write(scripted):
        paths = write_reports(tmp_path / "new" / "folder", scripted.summary, scripted.entries)
        return {path.name: path for path in paths}

    return write


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_json_holds_the_summary_the_record_and_every_result(write):
    scripted = Scripted({COT: "+-?!"}, make_items(4, category="逻辑", difficulty="easy"), settings={"search": "off"})
    files = write(scripted)
    saved = json.loads(files["results.json"].read_bytes())
    assert list(files) == ["chart.png", "report.html", "results.json", "results.csv", "junit.xml"]
    assert (saved["run"], saved["arms"][0]["correct"]) == (7, 1)
    assert saved["record"]["settings"] == {"search": "off"}
    assert saved["record"]["started_at"] == "2026-01-02T00:00:00+00:00"
    assert saved["items"][1] == {
        "question": scripted.items[1].question,
        "fingerprint": scripted.items[1].fingerprint,
        "instructions": "",
        "reply": "Reply of cot on q1, repeat 0",
        "checks": [],
        "basis": [],
        "corrections": [],
        "id": "q1",
        "category": "逻辑",
        "difficulty": "easy",
        "strategy": "cot",
        "model": "small",
        "repeat": 0,
        "outcome": "wrong",
        "correct": False,
        "prediction": "41",
        "answer": "42",
        "status": "unchecked",
        "reason": "a different number",
        "error": None,
        "seconds": 2.0,
        "usage": {
            "calls": 1,
            "input_tokens": 100,
            "output_tokens": 50,
            "cached_tokens": 0,
            "cost": None,
            "estimated": False,
            "partly_priced": False,
        },
    }
    assert [(row["outcome"], row["correct"], row["error"]) for row in saved["items"][2:]] == [
        ("ungraded", None, None),
        ("error", None, "The model timed out."),
    ]


def test_a_run_without_results_has_valid_files(write):
    files = write(Scripted({COT: ".."}))
    saved = json.loads(files["results.json"].read_bytes())
    assert (saved["finished"], saved["items"], read_csv(files["results.csv"])) == (False, [], [])


def test_the_csv_tells_excel_its_encoding_and_keeps_text_whole(write):
    question = '第一行，"引号"\r\n第二行, end'
    path = write(Scripted({COT: "+"}, make_items(1, question=question)))["results.csv"]
    (row,) = read_csv(path)
    assert path.read_bytes().startswith(b"\xef\xbb\xbfid,")
    assert (row["question"], row["correct"], row["input_tokens"], row["cost"]) == (question, "True", "100", "")


def test_formulas_become_text_and_numbers_stay_numbers(write):
    formulas = [
        "=1+1",
        "+SUM(A1)",
        "-2+3+cmd|' /C calc'!A0",
        "@A1",
        "\t=1",
        "\r=1",
        "  =1",
        "＝1",
        "-x",
        "-1/2",
        "-1\n=2",
    ]
    harmless = ["-5", "-3.25", "-1,250.00", "-1e-3", "-.5", "-12%", "+7", "a=b", "6-1"]
    texts = formulas + harmless
    scripted = Scripted({COT: "+" * len(texts)}, make_items(len(texts), answer=texts, category=texts))
    for index, text in enumerate(texts):
        scripted.change(index, verdict=Grade(True, text, text))
    rows = read_csv(write(scripted)["results.csv"])
    for column in ("answer", "category", "prediction", "reason"):
        assert [row[column] for row in rows] == [f"'{formula}" for formula in formulas] + harmless


def test_a_cell_stays_within_excels_limit(write):
    (row,) = read_csv(write(Scripted({COT: "+"}, make_items(1, question="x" * 50_000)))["results.csv"])
    assert 30_000 < len(row["question"]) <= 32_767


def test_general365_gets_one_submission_for_each_arm(write):
    files = write(Scripted({DIRECT: "++ ++", COT: "+! ++"}, general365=True))
    assert "submission-A-direct-small.jsonl" in files
    assert [json.loads(line) for line in files["submission-B-cot-small.jsonl"].read_text().splitlines()] == [
        {"question_id": "q0", "model_response": "Reply of cot on q0, repeat 0"},
        {"question_id": "q1", "model_response": ""},
    ]


def test_any_text_survives_and_no_name_leaves_the_folder(write):
    files = write(hostile_run())
    assert set(files.values()) == set(files["chart.png"].parent.iterdir())
    assert len(files) == 7
    assert json.loads(files["results.json"].read_text(encoding="utf-8"))["items"][0]["prediction"] == HOSTILE
    page = files["report.html"].read_text(encoding="utf-8")
    assert not any(markup in page for markup in ("<!--", "<img src=x", "<script>"))


def test_the_results_are_read_once(write):
    scripted = Scripted({DIRECT: "++", COT: "+-"}, general365=True)
    stream = scripted.entries()
    scripted.entries = lambda: stream
    files = write(scripted)
    assert len(read_csv(files["results.csv"])) == len(json.loads(files["results.json"].read_bytes())["items"]) == 4
    assert files["report.html"].read_text(encoding="utf-8").count('"outcome":') == 4


def test_scores_load_no_heavy_library():
    script = "import sys, agent.evals.report; print(*sorted({'PIL', 'jinja2', 'numpy', 'scipy'} & set(sys.modules)))"
    root = Path(agent.__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True).strip() == ""
