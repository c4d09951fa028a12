"""Making out the words in pictures, with RapidOCR on the CPU. This runs only in a reader's own process."""

import io
import statistics
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from agent.materials.documents.printed.layout import Box, PageLayout, Word
from agent.materials.documents.types import Gap
from agent.materials.images import upright
from agent.materials.kinds import Kind

LONGEST_SIDE = 2000  # pixels: 170 to the inch on A4
TALLEST = 3  # times its width. A longer screenshot is read in stretches.
SURE = 0.85  # what the engine is less sure of is marked
LEAST_EDGES = 200  # pixels of sharp contrast, in a picture that may hold a word


def texts_in(kind: Kind, path: Path, pictures: Sequence[Gap]) -> list[str | None]:
    """None for one that cannot be opened, such as a Windows metafile."""
    return [None if (image := _image(kind, path, picture)) is None else _text(image) for picture in pictures]


def _image(kind: Kind, path: Path, picture: Gap) -> Image.Image | None:
    if kind is Kind.PDF:
        from agent.materials.documents.printed.pdf import render

        return render(path, picture.page or 1, picture.area, LONGEST_SIDE)
    try:
        if kind is Kind.IMAGE:
            image = Image.open(path)
            image.seek((picture.page or 1) - 1)
        else:
            from agent.materials.documents.office.package import OfficePackage

            image = Image.open(io.BytesIO(OfficePackage(path).archive.read(picture.part)))
        return upright(image, min(1, LONGEST_SIDE / min(image.size))).convert("RGB")
    except (OSError, KeyError, Image.DecompressionBombError):
        return None


def _text(image: Image.Image) -> str:
    grey = np.asarray(image.convert("L"), np.int16)
    ink = (abs(grey[:, 2:] - grey[:, :-2]) > 24).sum(axis=1)
    if ink.sum() < LEAST_EDGES or ink.max() < 6:
        return ""
    if image.height > max(TALLEST * image.width, LONGEST_SIDE):
        cut = image.height // 3 + int(ink[image.height // 3 : image.height * 2 // 3].argmin())  # between two lines
        halves = (image.crop((0, 0, image.width, cut)), image.crop((0, cut, image.width, image.height)))
        return "\n".join(filter(None, map(_text, halves)))
    found = _engine()(image, use_cls=False)
    if found.txts and (_is_sideways(found) or statistics.fmean(found.scores) < SURE):
        turns = (90, 270) if _is_sideways(found) else (180,)
        others = (_engine()(image.rotate(turn, expand=True), use_cls=False) for turn in turns)
        found = max(found, *others, key=lambda each: 0 if not each.txts or _is_sideways(each) else sum(each.scores))
    return PageLayout().text(_words(found)) if found.txts else ""


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    return RapidOCR(params={"Global.log_level": "critical", "Global.text_score": 0.3, **threads})


def _is_sideways(found: Any) -> bool:
    width, height = np.ptp(found.boxes, axis=1).sum(axis=0)
    return bool(height > 1.5 * width)


def _words(found: Any) -> list[Word]:
    """In reading order, as they would stand had the page lain straight."""
    across, down = (found.boxes[:, 1] - found.boxes[:, 0]).sum(axis=0)
    tilt = np.arctan2(down, across)
    corners = found.boxes @ np.array([[np.cos(tilt), np.sin(tilt)], [np.sin(tilt), -np.cos(tilt)]])
    words = []
    for box, text, score in zip(corners, found.txts, found.scores, strict=True):
        (left, _), (right, _), middle = box.min(axis=0), box.max(axis=0), box[:, 1].mean()
        half = 0.35 * np.linalg.norm(box[3] - box[0])  # the engine leaves a margin
        words.append(Word(text, Box(left, middle - half, right, middle + half), mark="unclear" * (score < SURE)))
    lines: list[list[Word]] = []
    for word in sorted(words, key=lambda word: -word.box.top - word.box.bottom):
        if lines and word.box.is_level_with(lines[-1][0].box):
            first = lines[-1][0].box  # and none is taken to be raised
            lines[-1].append(word._replace(box=word.box._replace(bottom=first.bottom, top=first.top)))
        else:
            lines.append([word])
    return [word for line in lines for word in sorted(line, key=lambda word: word.box.left)]
