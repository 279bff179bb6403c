"""The glossary: the passages in as they are printed, their entries out in alphabetical order."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import attrs

from rulespec.book import summary
from rulespec.book.document import Entry, Glossary, sentence
from rulespec.book.edition import Edition
from rulespec.english import grammar
from rulespec.english.text import Block, Paragraph, Sentence, sentences
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model.world import Grid, Kind, Named, PlaceFamily

_LONGEST_GLOSS = 150


class Index:
    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self._entries: dict[Named, Entry] = {}
        effects = (call.routine for call in edition.rules.effects.values())
        self._unlisted = {edition.rules.winner, *effects}

    def add(self, named: Named, blocks: Sequence[Block], chapter: str) -> None:
        is_nameless = isinstance(named, ru.Section | ru.Power | ru.Ending) or summary.is_main(named)
        if is_nameless or named in self._unlisted:
            return
        edition, first = self._edition, next(sentences(blocks), sentence())
        passage, title = edition.passages[named], edition.title(named)
        term = next((run.text for run in first.runs if run.style == "term"), None)
        if term and isinstance(named, ru.Define | ru.Track | ru.Setting):
            title = grammar.capital(re.sub("^an? ", "", term).strip("“”"))
        meaning = _gloss(named, blocks) if term and not passage.needs_title else None
        self._entries[named] = Entry(title, passage.key, meaning, edition.say("see", where=chapter))

    def chapter(self) -> Iterator[Glossary]:
        uses = Counter(entry.term for entry in self._entries.values())
        found = [
            _with_subject(named, entry) if uses[entry.term] > 1 else entry
            for named, entry in self._entries.items()
        ]
        found.sort(key=lambda entry: entry.term.casefold().removeprefix("the "))
        yield from [Glossary(tuple(found))] if found else []


def _with_subject(named: Named, entry: Entry) -> Entry:
    if subject := getattr(named, "subject", None):
        return attrs.evolve(entry, term=f"{entry.term} ({grammar.words(subject.name)})")
    return entry


def _gloss(named: Named, blocks: Sequence[Block]) -> Sentence | None:
    """A term's whole definition, if it is short. A place's or a track's would only repeat it."""
    rule = summary.without_notes(blocks)
    if isinstance(named, PlaceFamily | ru.Track) or not rule or not isinstance(rule[0], Paragraph):
        return None
    text = str(rule[0].sentences[0] if isinstance(named, Kind | Grid) else rule[0])
    return sentence(text) if text.endswith(".") and len(text) <= _LONGEST_GLOSS else None
