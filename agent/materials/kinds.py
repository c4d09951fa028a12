"""What a file is, by its content and then its name. A client's label is no guide: `util.ts` comes as a video."""

import re
import zipfile
from enum import Enum, auto
from pathlib import Path, PurePath
from typing import BinaryIO

from agent.materials.unreadable import DAMAGED, LOCKED, UNSUPPORTED, Unreadable

OPENING = 4096  # bytes


class Kind(Enum):
    TEXT = auto()
    MARKDOWN = auto()
    HTML = auto()
    PDF = auto()
    WORD = auto()
    SLIDES = auto()
    DELIMITED = auto()
    WORKBOOK = auto()
    JSON = auto()
    PARQUET = auto()
    IMAGE = auto()
    MAIL = auto()
    ZIP = auto()
    GZIP = auto()


TABLES = (Kind.DELIMITED, Kind.WORKBOOK, Kind.JSON, Kind.PARQUET)
PACKED = (Kind.MAIL, Kind.ZIP, Kind.GZIP)  # they hold other files
OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # and the wrapping of a new Office file that has a password

_IMAGE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|BM....\0\0\0\0|....ftypavif", re.DOTALL
)
_PAGE = re.compile(rb"<!doctype html|<html|<div class=.quip-canvas", re.IGNORECASE)  # the last is a Slack canvas
_XML_WORKBOOK = re.compile(rb"<(?:\w+:)?Workbook\s[^>]*office:spreadsheet")  # Excel 2003
_ZIPPED = {
    "word/document": Kind.WORD,
    "ppt/presentation": Kind.SLIDES,
    "xl/workbook": Kind.WORKBOOK,
}
_SUFFIXES = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), Kind.MARKDOWN),
    **dict.fromkeys((".html", ".htm", ".xhtml"), Kind.HTML),
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv", ".xls"), Kind.DELIMITED),  # many exports to "Excel" are text
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), Kind.JSON),
    ".eml": Kind.MAIL,
}


def suffix_of(name: str) -> str:
    return PurePath(name).suffix.lower()


def kind_of(name: str, path: Path) -> Kind:
    suffix = suffix_of(name)
    with path.open("rb") as file:
        opening = file.read(OPENING)
        if opening.startswith(b"PK\x03\x04"):
            return _zipped(file, opening)
    if opening.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in opening):
        return Kind.PDF
    if _IMAGE.match(opening):
        return Kind.IMAGE
    if opening.startswith(b"PAR1") and b"\0" in opening:
        return Kind.PARQUET
    if opening.startswith(b"\x1f\x8b"):
        return Kind.GZIP
    if opening.startswith(OLD_OFFICE):
        if suffix == ".msg":
            return Kind.MAIL
        if suffix == ".xls":
            return Kind.WORKBOOK
        raise Unreadable(LOCKED if suffix in (".docx", ".pptx", ".xlsx", ".xlsm") else UNSUPPORTED)
    if b"\0" in opening and not opening.startswith((b"\xff\xfe", b"\xfe\xff")):  # UTF-16 is text
        raise Unreadable(DAMAGED if suffix in (".pdf", ".docx", ".pptx", ".xlsx", ".parquet") else UNSUPPORTED)
    return _textual(suffix, opening.removeprefix(b"\xef\xbb\xbf").lstrip())


def _zipped(file: BinaryIO, opening: bytes) -> Kind:
    if b"mimetypeapplication/vnd.oasis.opendocument.spreadsheet" in opening:
        return Kind.WORKBOOK
    try:
        members = zipfile.ZipFile(file).namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise Unreadable(DAMAGED) from None
    for main_part, kind in _ZIPPED.items():
        if any(member.startswith(main_part) for member in members):
            return kind
    if {"mimetype", "[Content_Types].xml", "Index/Document.iwa"}.intersection(members):  # another program's document
        raise Unreadable(UNSUPPORTED)
    return Kind.ZIP


def _textual(suffix: str, opening: bytes) -> Kind:
    may_be_anything = suffix in ("", ".xls", ".doc", ".pdf") or not re.fullmatch(r"\.[a-z][a-z0-9]{0,9}", suffix)
    if suffix in ("", ".xls", ".xml") and _XML_WORKBOOK.search(opening):
        return Kind.WORKBOOK
    if may_be_anything and (_PAGE.match(opening) or (opening.startswith(b"<") and b"</" in opening and not suffix)):
        return Kind.HTML
    if suffix == ".xls" and opening.startswith(b"<"):
        return Kind.HTML
    if suffix == ".txt":  # as Excel saves "tab delimited" and "Unicode text"
        lines = opening.replace(b"\0", b"").splitlines()[:-1]
        tabs = {line.count(b"\t") for line in lines}
        if len(lines) > 2 and len(tabs) == 1 and tabs != {0} and not lines[0].startswith(b"\t"):
            return Kind.DELIMITED
    return _SUFFIXES.get(suffix, Kind.TEXT)
