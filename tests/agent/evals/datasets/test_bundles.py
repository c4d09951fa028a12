"""Folders, zips and workbooks as one dataset, and the files that their rows name."""

import io
import json
import zipfile

import openpyxl
import pytest

from agent.errors import DatasetError
from agent.evals.datasets import load, read_uploads
from agent.evals.types import AnswerKind
from tests.fakes.datasets import read_bytes

QUIZ = "question,answer\nOne?,1\n"
SALES = "region,sales\nnorth,5\n"


def lines(*rows):
    return "\n".join(map(json.dumps, rows))


def written(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


@pytest.fixture(params=["folder", "zip"])
def bundled(request, tmp_path):
    def bundled(files):
        if request.param == "folder":
            return load(str(written(tmp_path, files)), anywhere=True)
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for name, text in files.items():
                archive.writestr(f"set/{name}", text)
        return read_bytes("set.zip", content.getvalue())

    return bundled


def test_files_become_categories_and_what_is_left_out_is_named(bundled):
    dataset = bundled({"maths.csv": QUIZ, "art.csv": QUIZ, "stock.csv": "name,count\nfig,2\n", "old/maths.csv": QUIZ})

    assert [(item.id, item.category) for item in dataset.items] == [("art/1", "art"), ("maths/1", "maths")]
    assert "Looked for questions only in" in dataset.notes[1]
    assert "stock.csv" in dataset.notes[2]


def test_only_the_test_split_is_run(bundled):
    assert len(bundled({"train.csv": QUIZ + "Two?,2", "test.csv": QUIZ}).items) == 1


def test_a_malformed_file_among_good_ones_is_named(bundled):
    with pytest.raises(DatasetError, match=r"b\.csv': Row 3: the answer is blank"):
        bundled({"a.csv": QUIZ, "b.csv": QUIZ + "Two?,"})


ANALYSIS = {
    "dev-questions.jsonl": lines(*({"id": n, "question": "Mean?", "file_name": "sales.csv"} for n in (9, 4))),
    "dev-labels.jsonl": lines(
        {"id": 4, "common_answers": [["mean", 5], ["trend", "up"]]}, {"id": 9, "common_answers": "1"}
    ),
    "tables/sales.csv": SALES,
}


def test_answers_are_joined_by_id_and_files_are_found(bundled):
    dataset = bundled(ANALYSIS)
    item = dataset.items[1]
    [file] = item.files

    assert (item.id, item.answer, item.kind) == ("4", "@mean[5] @trend[up]", AnswerKind.NAMED)
    assert (file.name, dataset.unstored[file.id]()) == ("sales.csv", SALES.encode())


def test_the_file_of_questions_alone_finds_its_answers(tmp_path):
    path = written(tmp_path, ANALYSIS) / "dev-questions.jsonl"

    assert load(str(path), anywhere=True).items == load(str(tmp_path), anywhere=True).items


def test_a_table_that_a_row_names_is_not_read_as_questions():
    dataset = read_uploads({"set.csv": b"question,answer,file\nSum?,3,pairs.csv", "pairs.csv": b"1,2\n3,4"})

    assert [(item.id, item.files[0].name) for item in dataset.items] == [("1", "pairs.csv")]


def test_a_missing_file_gives_way_to_the_rows_evidence_or_else_the_row_is_left_out(tmp_path):
    rows = [
        {"question": "Sales?", "answer": 5, "doc_name": name, "evidence": evidence}
        for name, evidence in (("acme", "Leak."), ("gone", [{"evidence_text_full_page": "Page."}]), ("gone", None))
    ]
    written(tmp_path, {"data/set.jsonl": lines(*rows), "pdfs/acme.pdf": "%PDF", "results/run.csv": QUIZ})
    for source in (tmp_path, tmp_path / "data/set.jsonl"):
        dataset = load(str(source), anywhere=True)
        assert [(item.question, len(item.files)) for item in dataset.items] == [("Sales?", 1), ("Page.\n\nSales?", 0)]
        assert "Left out rows whose file is missing: 1, the first in row 3." in dataset.notes


@pytest.mark.parametrize("name", ["../private.csv", "{root}/private.csv", "link.csv", ".env"])
def test_a_row_cannot_name_a_file_outside_its_folder_or_a_hidden_one(tmp_path, name):
    row = {"question": "Q?", "answer": 1, "file": name.format(root=tmp_path)}
    written(tmp_path, {"private.csv": SALES, "data/set.jsonl": lines(row), "data/.env": "KEY=1"})
    (tmp_path / "data/link.csv").symlink_to(tmp_path / "private.csv")

    with pytest.raises(DatasetError, match=r"No question is left.*Found no"):
        load("set.jsonl", folder=tmp_path / "data")


def test_beside_a_passage_a_file_name_may_only_say_where_it_is_from():
    dataset = read_bytes("set.csv", b"question,context,answer,file_name\nQ?,Figs.,1,guide.pdf")

    assert (dataset.items[0].files, dataset.notes[-1]) == ((), "Did not use 'file_name'.")


def test_every_sheet_with_questions_is_read():
    book = openpyxl.Workbook()
    book.active.append(["Read", "me"])
    for name, header in (("Billing", ["Question", "Expected"]), ("退款", ["题目", "答案"])):
        sheet = book.create_sheet(name)
        sheet.append(header)
        sheet.append(["One?", 1])
    book.save(content := io.BytesIO())
    dataset = read_bytes("set.xlsx", content.getvalue())

    assert [(item.id, item.category) for item in dataset.items] == [("Billing/1", "Billing"), ("退款/1", "退款")]
    assert "Of the sheets 'Sheet', 'Billing', '退款', read only 'Billing', '退款'." in dataset.notes
