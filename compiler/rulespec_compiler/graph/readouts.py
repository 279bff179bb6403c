"""Lowers what a table shows besides its plain values: amounts, and whatever powers raise.

Play never runs these functions. None of them reads anything hidden.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core.program import Readout
from rulespec_compiler.diagnostics import RulesError
from rulespec_compiler.graph import definitions, secrecy
from rulespec_compiler.graph.context import Env
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types
from rulespec_compiler.model.walk import find


def readouts(env: Env) -> Iterator[Readout]:
    game = env.context.rules
    raised = {what: (subject, node) for what, subject, node in _raised(game)}
    amounts = [
        one
        for one in game.declarations
        if isinstance(one, rules.Define) and isinstance(one.type, types.Amount)
        if not one.parameters and one not in raised
    ]
    for what in (*raised, *amounts):
        subject = raised[what][0] if what in raised else getattr(what, "subject", None)
        if what.in_a_program or (subject and not isinstance(subject.type, types.Thing)):
            continue
        inputs, parts = [subject] if subject else [], dict[int, c.Function]()
        try:
            for sort in sorted(what.type.sorts) if isinstance(what.type, types.Amount) else [0]:
                if what in raised:
                    body = functools.partial(definitions.read, raised[what][1], sort or None)
                    parts[sort] = definitions.function(what.name, inputs, body, env)
                elif isinstance(what, rules.Define):
                    parts[sort] = definitions.define_function(what, sort, env)
        except RulesError:
            continue  # It looks at the top of a pile, which only a check may do.
        if not any(secrecy.reads_secrets(made.body, env.context) for made in parts.values()):
            yield Readout(what, subject, parts)


def _raised(
    game: rules.Rules,
) -> Iterator[tuple[rules.Setting | rules.Table | rules.Define, e.Variable | None, e.Raised]]:
    """The places where the rules read a raised value of nothing but its subject."""
    for named in game.declarations if game.powers else ():
        match named:
            case rules.Routine():
                body: object = named.body
            case rules.Define():
                body = named.value or named.parts
            case _:
                body = getattr(named, "holds", None)
        for node in find(body, e.Raised):
            base = node.base
            if not isinstance(base, e.Read) or base.arguments:
                continue
            subject = base.subject.variable if isinstance(base.subject, e.Local) else None
            is_alone = all(local.variable is subject for local in find(node, e.Local))
            is_plain = is_alone and (subject or base.subject is None)
            if is_plain and isinstance(base.what, rules.Setting | rules.Table | rules.Define):
                yield base.what, subject, node
