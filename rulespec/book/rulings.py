"""Numbers the rulings as they are printed, and gathers the chapter that lists them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rulespec.book.document import Checklist, Node, Note, paragraph, sentence
from rulespec.book.theme import Theme
from rulespec.english.text import Block, Listing, Ruling, Run, Sentence


class Rulings:
    def __init__(self, theme: Theme) -> None:
        self._say = theme.say
        self._general: dict[str, list[Ruling]] = {}
        self._beside: dict[str, list[Note]] = {}

    def set_aside(self, about: str, blocks: Iterable[Block]) -> list[Block]:
        """The blocks without their rulings, which go to the back of the book."""
        found = list(blocks)
        if rulings := [one for one in found if isinstance(one, Ruling)]:
            self._general.setdefault(about, []).extend(rulings)
        return [block for block in found if not isinstance(block, Ruling)]

    def numbered(self, where: str, blocks: Iterable[Block]) -> list[Node]:
        """The blocks with each ruling as a note. `where` is the heading that they stand under."""
        found: list[Node] = []
        for block in blocks:
            if isinstance(block, Ruling):
                number = sum(map(len, self._beside.values())) + 1
                note = Note(f"ruling--{number}", self._say("ruling", number=number), block.text)
                self._beside.setdefault(where, []).append(note)
                found.append(note)
            elif isinstance(block, Listing):
                # The items now hold notes too, which templates print like any other block.
                items = tuple(tuple(self.numbered(where, item)) for item in block.items)
                found.append(Listing(items, block.numbered))  # type: ignore[arg-type]
            else:
                found.append(block)
        return found

    def chapter(self) -> Iterator[Node]:
        if self._general or self._beside:
            yield paragraph(self._say("rulings_opening"))
        if self._general:
            items = [
                paragraph(Run(f"{about}. ", "strong"), " ".join(ruling.text for ruling in rulings))
                for about, rulings in self._general.items()
            ]
            yield Listing(tuple((item,) for item in items), numbered=False)
        if self._beside:
            yield paragraph(self._say("rulings_elsewhere"))
            yield Checklist(tuple(_pointer(*found) for found in self._beside.items()))


def _pointer(where: str, notes: list[Note]) -> Sentence:
    numbers = ", ".join(note.key.rpartition("-")[2] for note in notes)
    return sentence(f"{numbers}: ", Run(where, "reference", notes[0].key))
