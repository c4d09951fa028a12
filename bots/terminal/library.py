"""`library` in the terminal. It sees only what everyone sees, and never a chat's own documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.padding import Padding

from agent.errors import MulloverError
from agent.materials.names import free_name
from agent.materials.passages.corpus import search
from agent.materials.passages.embedder import Embedder, NoEmbedder
from agent.materials.passages.excerpts import excerpt
from agent.materials.unreadable import Unreadable
from bots.service.library.adding import FROM_THE_FOLDER, add, called, described
from bots.service.library.folder import files_under
from bots.service.library.library import Library
from bots.terminal.screen import print_json, styled
from storage.documents import EVERYONE, StoredDocument

SHOWN_BYTES = 600
EMPTY = "The library is empty. Add files with: mullover library add PATH"


@dataclass(frozen=True)
class LibraryCommands:
    library: Library
    embedder: Embedder | None
    as_json: bool

    async def add(self, paths: Sequence[Path]) -> None:
        """A file that cannot be read does not hold back the others, but the command fails."""
        added, problems = [], []
        for name, path in _named(paths).items():
            try:
                if self.library.is_mirrored(await self.library.documents.named(EVERYONE, name)):
                    raise Unreadable(FROM_THE_FOLDER)
                document, change = await add(self.library.documents, EVERYONE, name, path)
            except (Unreadable, OSError) as error:
                problems.append(f"{path} was not added: {getattr(error, 'strerror', error)}")
            else:
                added.append({**_as_json(document), "change": change})
                self._say(f"{change.capitalize()}: {described(document, '', 'en')}")
        if added:
            await self._embed(with_scans=True)
        if self.as_json:
            print_json(added)
        if problems:
            raise MulloverError("\n".join(problems))

    async def show(self) -> None:
        found = sorted(await self.library.documents.in_scope(EVERYONE), key=lambda each: each.name.casefold())
        if self.as_json:
            print_json(list(map(_as_json, found)))
        else:
            self._say("\n".join(described(each, self.library.embedder_name, "en") for each in found) or EMPTY)

    async def remove(self, name: str) -> None:
        document = called(name, await self.library.documents.in_scope(EVERYONE))
        if document is None:
            raise MulloverError(f"The library has no {name}. `mullover library list` shows the names.")
        if self.library.is_mirrored(document):
            raise MulloverError(FROM_THE_FOLDER.en)
        await self.library.documents.remove(document.id)
        self._say(f"Removed: {document.name}")
        if self.as_json:
            print_json(_as_json(document))

    async def search(self, query: str, limit: int) -> None:
        if self.library.mirror:  # no `add` ever came for the folder's files
            await self._embed()
        corpus = await self.library.corpus()
        sources = (await search([corpus], query, self.embedder, limit, choosy=False)).sources if corpus else []
        if self.as_json:
            print_json([{"document": each.title, "page": each.page, "text": each.text} for each in sources])
            return
        console = Console()
        for source in sources:
            console.print(styled(source.title + (f", p. {source.page}" if source.page else ""), "bold"))
            console.print(
                Padding(styled(await excerpt(source.text, query, SHOWN_BYTES, None)), (0, 0, 1, 2), expand=False)
            )
        if not sources:
            self._say("Nothing was found." if corpus else EMPTY)

    async def _embed(self, *, with_scans: bool = False) -> None:
        notes = Console(stderr=True, soft_wrap=True)
        with notes.status("") as status:

            def show(document: StoredDocument, progress: float) -> None:
                status.update(styled(f"Searchable by words. Indexing {document.name} by meaning: {progress:.0%}"))

            def show_scans(document: StoredDocument, progress: float) -> None:
                status.update(styled(f"Reading the scans of {document.name}: {progress:.0%}"))

            if with_scans:
                await self.library.read_again(show_scans)
            try:
                if not await self.library.embed(show):
                    notes.print("Another Mullover process is indexing by meaning. `library list` shows how far it is.")
            except NoEmbedder as error:
                notes.print(styled(f"Searching by words alone for now. {error}"))

    def _say(self, text: str) -> None:
        Console(stderr=self.as_json, soft_wrap=True).print(styled(text))


def _named(paths: Sequence[Path]) -> dict[str, Path]:
    named: dict[str, Path] = {}
    for path in paths:
        try:
            found = files_under(path) if path.is_dir() else {free_name(path.name, ()): path}
        except OSError as error:
            raise MulloverError(f"{error.filename} cannot be read ({error.strerror}). Check the path.") from None
        for name, file in found.items():
            if named.setdefault(name, file).resolve() != file.resolve():
                raise MulloverError(f"{named[name]} and {file} have one name. Add the folder that holds both.")
    if not named:
        raise MulloverError("There are no files there. Check the path.")
    return named


def _as_json(document: StoredDocument) -> dict[str, object]:
    return {"document": document.name, "pages": document.pages}
