"""The parts that sentences are built from: noun phrases and clauses, with their agreement."""

from __future__ import annotations

import attrs

from rulespec.english import grammar, lexicon, marks
from rulespec_compiler.model.expressions import Variable


@attrs.frozen
class Phrase:
    """A noun phrase. `plural` is whether its verb is plural, which "you" also takes.

    `owning` is its possessive, if it is short enough to have one. A phrase for the variable `root`
    or for something of it ("its pile", whose `tail` is "pile") can start a relative clause. With
    `held`, it is what a holder has several of: "your cubes", "the strikes".
    """

    text: str
    plural: bool = False
    owning: str | None = None
    is_pronoun: bool = False
    root: Variable | None = None
    tail: str = ""
    as_subject: str | None = None
    held: tuple[Phrase | None, str] | None = None

    def __str__(self) -> str:
        return self.text

    def __len__(self) -> int:
        return len(marks.plain(self.text))

    def __bool__(self) -> bool:
        return True

    def does(self, predicate: str) -> str:
        """This as the subject of a predicate that is worded for "it"."""
        agreed = marks.first_word(predicate, grammar.for_many) if self.plural else predicate
        return f"{self.as_subject or self.text} {agreed}"


def short(text: str, plural: bool = False) -> Phrase:
    """A phrase that can take a possessive."""
    return Phrase(text, plural, text + ("'" if plural and marks.plain(text)[-1] == "s" else "'s"))


YOU = Phrase("you", plural=True, owning="your", is_pronoun=True)
THERE = Phrase("there")
THERE_ARE = Phrase("there", plural=True)


@attrs.frozen
class Simple:
    """The predicate is worded for "it". `for_many` is given if more than the verb must change.

    If all that it says is "is empty" or "is a therapy room", `adjective` can go before the noun.
    """

    subject: Phrase
    predicate: str
    for_many: str | None = None
    adjective: str | None = None

    def agreed(self, plural: bool) -> str:
        if not plural:
            return self.predicate
        if self.for_many and self.subject is not YOU:
            return self.for_many
        return marks.first_word(self.predicate, grammar.for_many)


@attrs.frozen
class Joined:
    word: str
    clauses: tuple[Clause, ...]


@attrs.frozen
class Whole:
    """A clause whose subject and verb are not known apart."""

    text: str


Clause = Simple | Joined | Whole


def is_adjective(name: str) -> bool:
    """Whether the name needs a noun after it: "drawn", "played", "other"."""
    return " " not in name and (grammar.is_participle(name) or name in lexicon.ADJECTIVES | {"one"})
