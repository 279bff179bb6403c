"""Instructions before they are laid out, and their layout as paragraphs and lists.

A condition or a loop governs one sentence, or else a list that is indented under it, so its reach
is never in doubt.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Sequence
from string import ascii_lowercase

import attrs

from rulespec.english import grammar, marks
from rulespec.english.text import Block, Listing, Paragraph, Ruling, Sentence
from rulespec_compiler.diagnostics import NOWHERE, Span

_LONGEST_SENTENCE = 210
_LONGEST_PARAGRAPH = 300

_REPEATED = re.compile(
    r"\b(?P<thing>that (?!player)[a-z]+)(?: is an? [a-z]+)?"
    r"(?P<again>(?:, (?:then )?(?:do what|(?!and |or )[a-z]+) (?P=thing)\b(?!')(?: says)?)+)"
)
_CROWDED = r"\b(its?|if|whose|where|must)\b"
_YOURS = re.compile(
    rf"\b([a-z]+)({marks.CLOSING}? (?:is the same as|before|after|next to) )"
    rf"(your|their) {marks.OPENING}?\1{marks.CLOSING}?(?=$|[,;:]| \()"
)

Aside = Sentence | Ruling


@attrs.frozen
class Draft:
    """One instruction, with no capital or full stop.

    `more` are sentences that run on from it and `sub` is a list under it. `leads` names the
    conditions and loops that it opens with; they would swallow anything joined on after it.
    """

    text: str
    span: Span = NOWHERE
    label: str = ""
    leads: tuple[str, ...] = ()
    more: tuple[Draft, ...] = ()
    sub: tuple[Draft, ...] = ()
    numbered: bool = True
    asides: tuple[Aside, ...] = ()

    @property
    def is_sentence(self) -> bool:
        return bool(self.text) and not (self.label or self.more or self.sub)

    @property
    def length(self) -> int:
        return len(marks.plain(self.text)) + sum(draft.length for draft in self.more)


def _with_it(text: str) -> str:
    """ "reveal that card, then remove it": a pronoun, where no other noun has come between."""
    found = _REPEATED.search(text)
    if found is None or "that " in text[: found.start()].rpartition(", ")[2]:
        return text
    thing, again = found["thing"], found["again"]
    later = re.sub(rf"(?<=[a-z] ){re.escape(thing)}\b(?!')", "it", again)
    return text[: found.start("again")] + later + text[found.end("again") :]


def _with_its(text: str) -> str:
    """ "put that card under that card's deck": "its deck", if no other thing is pointed at."""
    plain = marks.plain(text)
    things = re.findall(r"\b(?:that|this) ([a-z]+)", plain)
    if len(set(things)) != 1 or things[0] == "player" or re.search(_CROWDED, plain):
        return text
    before, first, after = text.partition(f"that {things[0]}")
    return before + first + after.replace(f"{first}'s", "its") if first else text


def sentence(text: str, span: Span = NOWHERE, stop: str = ".") -> Sentence:
    text = _YOURS.sub(r"\1\2\3s", _with_its(_with_it(text)))
    ended = marks.plain(text).endswith((".", "!", "?", ":"))
    return Sentence(marks.runs(marks.capital(text) + ("" if ended else stop)), span)


def cell(text: object, span: Span = NOWHERE) -> Sentence:
    return Sentence(marks.runs(str(text)), span)


def heading(text: str) -> Sentence:
    return cell(marks.capital(text))


def in_one_sentence(drafts: Sequence[Draft], room: int = _LONGEST_SENTENCE) -> str | None:
    """The instructions joined, if there are few and none reaches over the next."""
    if not 0 < len(drafts) <= 3 or not all(draft.is_sentence for draft in drafts):
        return None
    if len(drafts) == 1:
        return drafts[0].text
    if any(draft.leads for draft in drafts) or sum(draft.length for draft in drafts) > room:
        return None
    *first, last = (draft.text for draft in drafts)
    is_mixed = len({grammar.is_statement(marks.plain(draft.text)) for draft in drafts}) > 1
    if is_mixed and len(drafts) > 2:
        return None
    if is_mixed or any(mark in text for text in first for mark in (", ", ": ")):
        return f"{'; '.join(first)}; then {last}"
    return f"{', '.join(first)}, then {last}"


def under(lead: str, kind: str, body: Sequence[Draft], span: Span) -> Draft:
    """The body under a lead such as "if it is full". `kind` is "if" for a condition."""
    joined = in_one_sentence(body, _LONGEST_SENTENCE - len(marks.plain(lead)))
    inner = body[0].leads if body else ()
    is_tangled = len(inner) > 1 or (kind == "if" and "if" in inner)
    if (
        len(body) == 1
        and body[0].sub
        and body[0].text
        and not (body[0].label or body[0].more or is_tangled)
    ):
        return attrs.evolve(
            body[0], text=f"{lead}, {body[0].text}", span=span, leads=(kind, *inner)
        )
    if joined is None or is_tangled:
        return Draft(lead, span, leads=(kind,), sub=tuple(body))
    asides = tuple(aside for draft in body for aside in draft.asides)
    return Draft(f"{lead}, {joined}", span, leads=(kind, *inner), asides=asides)


def runs_on(drafts: Sequence[Draft]) -> bool:
    """Whether the instructions read well as one paragraph."""
    if any(draft.sub or draft.label for draft in drafts) or any(d.more for d in drafts[:-1]):
        return False
    if any(draft.leads == ("loop", "loop") for draft in drafts[:-1]):
        return False  # What follows a colon would seem to go on to the end of the paragraph.
    return len(drafts) <= 5 and sum(draft.length for draft in drafts) <= _LONGEST_PARAGRAPH


def group(body: Sequence[Draft], span: Span, label: str = "") -> Draft:
    """Several instructions as one item of a list."""
    if len(body) == 1 and not body[0].label:
        return attrs.evolve(body[0], label=label)
    if runs_on(body):
        return Draft("", span, label, more=tuple(body))
    return Draft("", span, label, sub=tuple(body))


def noted(draft: Draft, asides: Iterable[Aside]) -> Draft:
    return attrs.evolve(draft, asides=(*draft.asides, *asides))


def blocks(drafts: Sequence[Draft]) -> tuple[Block, ...]:
    """A paragraph if that reads well, and otherwise numbered steps."""
    if len(drafts) == 1:
        return _item(drafts[0])
    if runs_on(drafts):
        return _item(Draft("", more=tuple(drafts)))
    return (Listing(tuple(map(_item, drafts)), numbered=True),)


def aside_blocks(asides: Iterable[Aside]) -> tuple[Block, ...]:
    return tuple(Paragraph((a,)) if isinstance(a, Sentence) else a for a in asides)


def _flat(draft: Draft) -> list[Aside]:
    said: list[Aside] = [sentence(marks.strong(draft.label + "."), draft.span)] * bool(draft.label)
    if draft.text:
        said.append(sentence(draft.text, draft.span, ":" if draft.sub and not draft.more else "."))
    for following in draft.more:
        said += _flat(following)
    return said if draft.sub else [*said, *draft.asides]


def _item(draft: Draft) -> tuple[Block, ...]:
    said = _flat(draft)
    sentences = tuple(part for part in said if isinstance(part, Sentence))
    found: list[Block] = [Paragraph(sentences)] if sentences else []
    found += [part for part in said if isinstance(part, Ruling)]
    if draft.sub:
        numbered = draft.numbered and len(draft.sub) > 1
        found += [Listing(tuple(map(_item, draft.sub)), numbered), *aside_blocks(draft.asides)]
    return tuple(found)


def as_text(drafts: Sequence[Draft]) -> str:
    """The instructions on one line, without the author's notes."""
    return " ".join(filter(None, map(_line, drafts)))


def _line(draft: Draft) -> str:
    own = (
        str(sentence(draft.text, stop=":" if draft.sub and not draft.more else "."))
        if draft.text
        else ""
    )
    items = [_line(item) for item in draft.sub]
    if len(items) > 1:
        order = itertools.count(1) if draft.numbered else itertools.cycle(ascii_lowercase)
        items = [f"({mark}) {item}" for mark, item in zip(order, items, strict=False)]
    label = grammar.capital(marks.plain(draft.label)) + "." if draft.label else ""
    return " ".join(filter(None, [label, own, as_text(draft.more), *items]))
