import gzip
import io
import tarfile
from email.message import EmailMessage
from pathlib import Path

import pytest

from agent.materials.files import Folder
from agent.materials.reading import Recipient, read_file
from agent.materials.unreadable import Unreadable
from tests.fakes.files import packed, picture
from tests.fakes.outlook import msg

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def read(tmp_path):
    return lambda name, content, taken=(): read_file(name, content, Folder(tmp_path), Recipient(20_000), taken)


def texts(reading):
    return {each.name: each.text for each in reading.attachments}


async def test_an_email_gives_its_text_and_its_table(read):
    mail, table = (await read("quote.eml", (SAMPLES / "quote-base64.eml").read_bytes())).attachments

    assert "Subject: 报价 quote" in mail.text
    assert "总价为 48,600 元" in mail.text
    assert (table.name, table.form) == ("lines.csv", "table")


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r", b"  \n"])
async def test_an_email_is_decoded_however_its_lines_end(read, line_end):
    content = (SAMPLES / "quote-qp.eml").read_bytes().replace(b"\n", line_end).replace(b"  \n  \n", b"\n\n")

    assert "will be 12,750 € with" in (await read("quote.eml", content)).attachments[0].text


async def test_a_forwarded_email_gives_its_richer_text_and_its_files_but_no_logo(read):
    inner, outer = EmailMessage(), EmailMessage()
    inner.set_content("Now 5949 euros")
    inner.add_alternative("<p>Now <s>59</s>49 euros</p>", subtype="html")
    inner.get_body().add_related(picture(), "image", "jpeg", cid="<logo>")
    inner.add_attachment(packed(terms__txt="Net 30"), "application", "zip", filename="terms.zip")
    outer.set_content("请看附件", charset="gbk")
    outer.add_attachment(inner)
    reading = await read("fwd.eml", bytes(outer))

    assert texts(reading) == {
        "fwd.eml": "Attached: attached.eml\n\n请看附件",
        "attached.eml": "Attached: terms.zip\n\nNow [struck out: 59] 49 euros",
        "terms.txt": "Net 30",
    }
    assert not reading.notes


async def test_an_outlook_message(read):
    reading = await read("offer.msg", msg("报价", "It is 750 euros.", {"terms.txt": b"Net 30"}))

    assert texts(reading) == {
        "offer.msg": "Subject: 报价\nAttached: terms.txt\n\nIt is 750 euros.",
        "terms.txt": "Net 30",
    }


async def test_a_zip_names_what_it_cannot_read_and_takes_no_name_twice(read):
    members = {"jan__txt": "200", "../feb__txt": "60", "tool__exe": b"MZ\0", "q1/Thumbs__db": b"\0"}
    reading = await read("months.zip", packed(**members), taken=["jan.txt"])

    assert texts(reading) == {"jan (2).txt": "200", ".._feb.txt": "60"}
    assert [note.partition(":")[0] for note in reading.notes] == ["📎 tool.exe (months.zip) was not read"]


async def test_a_gzip_holds_one_file_or_a_tar(read):
    with tarfile.open(fileobj=(saved := io.BytesIO()), mode="w:gz") as tar:
        (entry := tarfile.TarInfo("./a.txt")).size = 2
        tar.addfile(entry, io.BytesIO(b"18"))

    assert texts(await read("log.txt.gz", gzip.compress(b"17"))) == {"log.txt": "17"}
    assert texts(await read("all.tgz", saved.getvalue())) == {"a.txt": "18"}


async def test_nesting_has_its_limit(read):
    content = packed(a__zip=packed(b__zip=packed(c__zip=packed(d__txt="deep"))), top__txt="top")
    reading = await read("all.zip", content)

    assert (texts(reading), len(reading.notes)) == ({"top.txt": "top"}, 1)
    assert "inside too many others" in reading.notes[0]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: packed(**{f"{number}__txt": "x" for number in range(31)}), "over 30 files"),
        (lambda: packed(**dict.fromkeys(("a__gz", "b__gz"), gzip.compress(b" " * 51_000_000, 1))), "100 MB"),
        (lambda: packed(), "I read PDF"),
        (lambda: packed(mimetype="application/epub+zip"), "I read PDF"),
        (lambda: gzip.compress(b"cut short" * 9)[:-9], "damaged"),
    ],
)
async def test_a_refusal(read, make, reason):
    with pytest.raises(Unreadable, match=reason):
        await read("all.zip", make())
