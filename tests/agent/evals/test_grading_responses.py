import pytest

from agent.errors import DatasetError
from agent.evals.grading import read_responses

FIRST = b'{"question_id": "6", "model_response": "x"}\n'


def test_replies_are_read_as_people_save_them(tmp_path):
    path = tmp_path / "replies.jsonl"
    lines = [
        '{"question_id": "6-1", "id": 0, "model_response": "答案\u2028B"}',
        "",
        '{"ID": 7, "Response": 18}',
        '{"id": 8.0, "response": null}',
    ]
    path.write_text("\r\n".join(lines), encoding="utf-8-sig")
    assert read_responses(path) == {"6-1": "答案\u2028B", "7": "18", "8": ""}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FIRST + b'\n{"id": 6, "response": "y"}', "line 3: the id '6' is already on line 1"),
        (FIRST + b"{oops", "line 2: this is not valid JSON"),
        (b"[" * 100_000, "line 1: this is not valid JSON"),
        (b"[1]", "line 1: this is not a JSON object"),
        (b'{"id": 1}', 'line 1: there is no "model_response"'),
        (b'{"response": "x"}', 'line 1: there is no "question_id"'),
        (b'{"id": null, "response": "x"}', "line 1: the id is blank"),
        (b'{"id": 1, "response": ["x", "y"]}', 'line 1: "response" should be one text'),
        (FIRST.decode().encode("utf-16"), "Save it as UTF-8"),
        (b"\n", "holds no replies"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, content, message):
    path = tmp_path / "replies.jsonl"
    path.write_bytes(content)
    with pytest.raises(DatasetError, match=message):
        read_responses(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(DatasetError, match=r"Cannot read .*absent"):
        read_responses(tmp_path / "absent.jsonl")
