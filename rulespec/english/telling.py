"""What a `reveal` tells, worded for a reader of the log, who need not be the player who acts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import attrs

from rulespec.english import marks, nouns
from rulespec.english.parts import YOU, Phrase, short
from rulespec.english.survey import is_you
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex


def told(v: Voice, what: ex.Expr, known: Mapping[ex.Variable, str]) -> str:
    """`known` has words for the variables whose values the reader may know."""
    actor = ex.Variable("actor", v.world.player_type, what.span)
    called = {name: short(v.say("play.actor")) for name in (actor, *v.survey.always_you)}
    called |= {one: _named(marks.clean(said)) for one, said in known.items()}
    with v.about(None), v.calling(called), v.substituting({}):
        v.stands_for = {}
        return marks.plain(nouns.phrase(v, _without_you(what, actor)).text)


def _named(said: str) -> Phrase:
    """A card that is told by where it lies takes no possessive, and its position is an aside."""
    card, comma, where = said.partition(", ")
    if comma and " in " in where and ", " not in where:
        return Phrase(f"{card} ({where})")
    return YOU if said == "you" else Phrase(said) if " in " in said else short(said)


def _without_you(node: Any, actor: ex.Variable) -> Any:
    if is_you(node):
        return ex.Local(actor, type=node.type, span=node.span)
    if type(node) is tuple:
        return tuple(_without_you(item, actor) for item in node)
    if not isinstance(node, ex.Node | ex.Binding):
        return node
    parts = attrs.asdict(node, recurse=False)
    return attrs.evolve(node, **{key: _without_you(part, actor) for key, part in parts.items()})
