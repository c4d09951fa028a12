"""What the library reads while nobody waits."""

import pytest
import sqlalchemy as sa

from agent.materials.documents.printed import scans
from bots.service.library import adding, library
from bots.service.library.adding import LibraryChange, add, described
from bots.service.library.library import Library
from storage.documents import EVERYONE, documents
from storage.files import file_parts
from tests.fakes.files import packed, scan


@pytest.fixture
def kept(store, tmp_path):
    async def kept(name, content):
        (path := tmp_path / "upload").write_bytes(content)
        added = await add(store.documents, EVERYONE, name, path, owner="ann")
        path.unlink()
        return added

    return kept


async def text_of(store, name):
    contents = await store.documents.contents((await store.documents.named(EVERYONE, name)).id)
    return "\n".join(part.text for part in contents.parts)


async def misread(store):
    await store.database.execute(sa.text("""UPDATE document_parts SET text = '"3060 days"'"""))


def next_version(monkeypatch):
    for module in (adding, library):
        monkeypatch.setattr(module, "READER", module.READER + 1)


async def test_a_new_reader_reads_the_kept_file_again_and_removing_it_erases_that(store, kept, monkeypatch):
    await kept("terms.txt", b"60 days")
    await misread(store)
    for _ in range(2):
        next_version(monkeypatch)
        await Library(store, None, None, print).read_again()
        [document] = await store.documents.in_scope(EVERYONE)

        assert (await text_of(store, "terms.txt"), document.owner) == ("60 days", "ann")
        await misread(store)
    await store.documents.remove(document.id)
    assert not await store.database.execute(sa.select(file_parts))


async def test_the_folders_files_are_read_again_from_there(store, tmp_path, monkeypatch):
    (folder := tmp_path / "folder").mkdir()
    (folder / "terms.txt").write_text("60 days")
    mirrored = Library(store, None, folder, print)
    await mirrored.mirror.catch_up()
    await misread(store)
    next_version(monkeypatch)
    await mirrored.read_again()

    assert await text_of(store, "terms.txt") == "60 days"


async def test_one_from_before_files_were_kept_asks_to_be_added_again(store, kept):
    await kept("terms.txt", b"60 days")
    await store.database.execute(documents.update().values(reader=0))

    assert "add it again" in described(await store.documents.named(EVERYONE, "terms.txt"), "", "en")
    assert (await kept("terms.txt", b"60 days"))[1] is LibraryChange.REPLACED


async def test_an_archive_is_one_document_that_names_what_is_missing(store, kept):
    document, _ = await kept("all.zip", packed(terms__txt="60 days", tool__exe=b"MZ\0"))

    assert described(document, "", "en") == "all.zip (not read: tool.exe)"
    assert await text_of(store, "all.zip") == "# terms.txt\n\n60 days"


@pytest.mark.parametrize("is_removed", [False, True])
async def test_a_long_scan_is_read_in_the_background(store, kept, monkeypatch, is_removed):
    listed = []

    async def made_out(function, kind, path, pictures, bounds):
        listed.append(described(await store.documents.named(EVERYONE, "fax.tif"), "", "en"))
        if is_removed:
            await store.documents.remove(document.id)
        return [f"Sheet {picture.page}" for picture in pictures]

    monkeypatch.setattr(scans, "find_spec", bool)
    monkeypatch.setattr(scans, "bounded", made_out)  # test_scans.py runs the engine, which takes seconds a page
    document, _ = await kept("fax.tif", scan("Sheet", form="TIFF", pages=4))
    await Library(store, None, None, print).read_again()

    if is_removed:
        assert (len(listed), await store.documents.in_scope(EVERYONE)) == (1, [])
    else:
        assert listed == [f"fax.tif (4 pages; reading its scans, {done} of 4)" for done in (0, 3)]
        assert (await text_of(store, "fax.tif")).endswith("[read from a scan]\nSheet 4")
        assert described(await store.documents.named(EVERYONE, "fax.tif"), "", "en") == "fax.tif (4 pages)"
