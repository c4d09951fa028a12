"""The README's picture, from what the bot sends in three scenes.

`record` plays them as far as the replies in FOLDER allow, and writes bundles of the requests that are open, as
benchmarks.checking does. Have those answered, and repeat until it writes the payloads. `draw` makes the picture of
them. It needs Chromium on the PATH, and looks best with the fonts Lato, Noto Sans CJK and Noto Color Emoji.
"""

import argparse
import asyncio
import json
from pathlib import Path

from benchmarks.checking.bundles import read_replies, write_bundles
from benchmarks.checking.relay import Relay
from benchmarks.front_page import drawing, scenes
from tests.harness import ROOT

BUNDLE_CHARACTERS = 90_000


def record(folder: Path, patience: float, payloads: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    relay = Relay(read_replies(folder), patience)
    log = relay.admit(scenes.MODEL, {})
    panels, went_well = asyncio.run(scenes.play(relay))
    if log.unanswered:
        requests = [(request.conversation, request) for request in log.unanswered]
        for path, count in write_bundles(folder, requests, BUNDLE_CHARACTERS):
            print(f"{path}\t{count} request(s)")
    elif went_well:
        payloads.write_text(json.dumps(panels, ensure_ascii=False, indent=1) + "\n", "utf-8")
        print(f"Nothing is open. Wrote {payloads}")
    else:
        raise SystemExit("Nothing is open, but a scene ended in a failure. The log above says why.")


def parser() -> argparse.ArgumentParser:
    whole = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    whole.add_argument("--payloads", type=Path, default=ROOT / "docs/front-page.json", metavar="JSON")
    commands = whole.add_subparsers(dest="command", required=True)
    recording = commands.add_parser("record", help="play one round")
    recording.add_argument("folder", type=Path)
    recording.add_argument("--patience", type=float, default=20, metavar="SECONDS", help="before a request is refused")
    picture = commands.add_parser("draw", help="draw the payloads, into a PNG beside them")
    picture.add_argument("--height", type=int, default=860, metavar="PIXELS", help="of a panel, which is cut off there")
    return whole


def main() -> None:
    asked = parser().parse_args()
    if asked.command == "record":
        record(asked.folder, asked.patience, asked.payloads)
    else:
        page = drawing.page(json.loads(asked.payloads.read_bytes()), asked.height)
        drawing.photograph(page, asked.payloads.with_suffix(".png"))


if __name__ == "__main__":
    main()
