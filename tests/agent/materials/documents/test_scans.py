import pytest

from agent.materials import reading
from agent.materials.bounded import Bounds
from agent.materials.documents.printed import scans
from agent.materials.files import Folder
from agent.materials.reading import Recipient, read_file
from agent.materials.unreadable import Unreadable
from tests.fakes.files import SCAN, pdf, scan


async def test_a_photograph_is_read_with_its_columns_and_marked(tmp_path):
    pytest.importorskip("rapidocr")
    content = scan("Payee\tOut\tIn", "Birch\t410.00", "Cobalt\t\t1,250.00")
    read = await read_file("statement.png", content, Folder(tmp_path), Recipient(4000))

    assert read.attachments[0].text.splitlines() == [
        *("[read from a scan]", "| Payee | Out | In |", "| --- | --- | --- |"),
        *("| Birch | 410.00 |  |", "| Cobalt |  | 1,250.00 |"),
    ]
    assert (read.notes, read.doubts) == ((), ("📎 statement.png was read from a scan, so a figure may be misread.",))


async def test_without_the_extra_the_note_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr(scans, "find_spec", lambda name: None)
    [note] = (await read_file("a.pdf", pdf("Typed", SCAN), Folder(tmp_path), Recipient(4000))).notes

    assert note.endswith("were not read: 2." + reading.GET_OCR.en)
    with pytest.raises(Unreadable, match=r"pip install '\.\[ocr\]'"):
        await read_file("a.png", scan("Total 75"), Folder(tmp_path), Recipient(4000))


async def test_an_engine_that_fails_costs_only_the_scans(tmp_path, monkeypatch):
    monkeypatch.setattr(scans, "BOUNDS", Bounds(seconds=0))
    read = await read_file("a.pdf", pdf("Typed", SCAN), Folder(tmp_path), Recipient(4000))

    assert (read.attachments[0].text, read.attachments[0].unread) == ("[page 1]\nTyped", (2,))
