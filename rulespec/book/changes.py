"""What a variant changes: the game with and without it in, only the words that differ out.

It compares the two rulebooks passage by passage, so whatever alters the one is on the sheet.
"""

from __future__ import annotations

import copy
import itertools
from collections.abc import Iterator, Sequence

import attrs

from rulespec.book import chapters, differences, summary
from rulespec.book.document import Document, Heading, Node, Panel, paragraph
from rulespec.book.edition import Edition
from rulespec.english import grammar
from rulespec.english.text import Block, Paragraph, Ruling, plain
from rulespec.game import Game, Rulebase
from rulespec_compiler.diagnostics import UsageError
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model.world import Kind


@attrs.frozen
class _Topic:
    """`group` is its chapter. One that `is_a_term` names itself, and matters only where used."""

    title: str
    blocks: tuple[Block, ...]
    group: str
    is_a_term: bool = False


def changes(edition: Edition) -> Document:
    game, say = edition.game, edition.say
    if not game.assembled.variants and not game.settings:
        raise UsageError(
            f"{game.title} is no variant, so nothing changes. "
            "Name a variant as the game, or add one with `--with`."
        )
    original = Rulebase(game.rules.span.source.path)
    base = Edition(_usual(original, game.player_counts), edition.theme, edition.width)
    was, now = (one.english.notes(one.rules.notes) for one in (base, edition))
    lead = [say("based_on", game=base.rules.title)]
    if game.player_counts != original.player_counts:
        lead.append(say("now_for", players=edition.players(game.player_counts)))
    opening = [*_own_words(was, now), paragraph(" ".join(lead))]
    nodes: list[Node] = [block for block in now if isinstance(block, Ruling) and block not in was]
    # A sentence that is only reworded stands in the opening already.
    kept = list(differences.lines(now))
    if lost := [line for line in differences.lines(was) if not differences.nearest(line, kept)]:
        nodes += [paragraph(say("leave_out")), Panel("term", (paragraph(" ".join(lost)),))]
    old, new = (dict(_topics(one)) for one in _laid_out_alike(base, edition))
    for group, topics in itertools.groupby(new.items(), key=lambda pair: pair[1].group):
        pairs = list(topics)
        if found := list(_chapter(edition, [(old.get(key), topic) for key, topic in pairs])):
            nodes += [Heading(1, group, f"group--{pairs[0][0]}"), *found]
    gone = (topic for key, topic in old.items() if key not in new and not topic.is_a_term)
    if titles := [topic.title for topic in gone if topic.blocks]:
        nodes += [Heading(1, say("removed"), "book--removed"), paragraph("; ".join(titles) + ".")]
    return Document(
        edition.rules.title,
        edition.subtitle("changes"),
        edition.facts,
        opening=(Panel("goal", tuple(opening)),),
        nodes=tuple(nodes) or (paragraph(say("no_changes")),),
    )


def _usual(original: Rulebase, counts: range) -> Game:
    """The original game, for only these counts if it has them: what others get is no change."""
    if not set(counts) <= set(original.player_counts):
        return original.game()
    game = original.game(counts[-1])
    rules = copy.copy(game.rules)
    rules.player_counts = counts
    return Game(original, rules, {}, None)


def _laid_out_alike(base: Edition, variant: Edition) -> list[Edition]:
    """A rule that one book spells out in line and the other under a heading is no change."""
    apart = base.english.without_headings() ^ variant.english.without_headings()
    apart &= base.rules.routines.keys() & variant.rules.routines.keys()
    return [
        Edition(one.game, one.theme, one.width, apart) if apart else one for one in (base, variant)
    ]


def _own_words(was: Sequence[Block], now: Sequence[Block]) -> Iterator[Block]:
    known = set(differences.lines(was))
    for block in now:
        fresh = isinstance(block, Paragraph) and [s for s in block.sentences if str(s) not in known]
        if fresh:
            yield Paragraph(tuple(fresh))


def _topics(edition: Edition) -> Iterator[tuple[str, _Topic]]:
    """Everything that the rulebook says, by a key that a variant does not change."""
    say, english = edition.say, edition.english
    arranged = chapters.arrange(edition)
    components = next((c.title for c in arranged if c.role == "components"), say("components"))
    box = tuple(paragraph(f"{english.component(kind)}.") for kind in edition.components)
    yield "book--box", _Topic(components, box, components)
    for kind in edition.rules.declarations:
        if isinstance(kind, Kind) and (catalogue := edition.catalogue(kind)):
            title = grammar.capital(edition.names.kinds(kind))
            yield f"appendix--{english.key(kind)}", _Topic(title, (catalogue,), components)
    for chapter in arranged:
        for named in chapter.items:
            passage, is_winner = edition.passages[named], named is edition.rules.winner
            title = say("winning") if is_winner else edition.title(named)
            title = say("game_end") if isinstance(named, ru.Ending) else title
            title = chapter.title if summary.is_main(named) else title
            is_rule = is_winner or isinstance(named, ru.Routine | ru.Ending | ru.Section | ru.Power)
            is_a_term = not (is_rule or passage.needs_title)
            yield passage.key, _Topic(title, passage.blocks, chapter.title, is_a_term)
    yield "book--conventions", _Topic(say("conventions"), english.conventions(), say("conventions"))
    yield "book--limits", _Topic(say("limits"), english.program_limits(), say("limits"))


def _chapter(edition: Edition, pairs: list[tuple[_Topic | None, _Topic]]) -> Iterator[Node]:
    """Its changes in order, and then its new terms together."""
    terms: list[Block] = []
    for old, new in pairs:
        before = old.blocks if old else ()
        is_titled = new.title != new.group
        if plain(before) == plain(new.blocks):
            continue
        if before:
            yield from [Heading(2, new.title)] * is_titled
            yield from differences.edits(edition.theme, before, new.blocks)
        elif new.is_a_term:
            terms += new.blocks
        elif is_titled:
            yield from (Heading(2, edition.say("added", title=new.title)), *new.blocks)
        else:
            yield from (paragraph(edition.say("add")), Panel("term", new.blocks))
    if terms:
        yield from (Heading(2, edition.say("new_terms")), *terms)
