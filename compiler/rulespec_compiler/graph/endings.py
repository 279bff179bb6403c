"""Writes the tests of endings and claims: after a change, or at their moment."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make, walk
from rulespec_compiler.core import program as p
from rulespec_compiler.graph import definitions, values
from rulespec_compiler.graph.builder import Builder
from rulespec_compiler.graph.context import Env
from rulespec_compiler.model import rules, types


@attrs.define(eq=False)
class Endings(Builder):
    """`way_out` is the block that returns from the procedure being written, if it is one."""

    way_out: int | None = None
    secret: bool = False
    quiet: bool = False
    """While `given` arranges a position, the game cannot end."""

    @property
    def playing(self) -> c.Slot:
        return self.context.shared("playing", types.TRUTH)

    def moment(self, when: str, names: Sequence[str], is_timed: c.Expr) -> None:
        def is_now(moment: rules.Moment | None) -> bool:
            return moment is not None and moment.when == when and moment.block in names

        game = self.context.rules
        claims = [claim for claim in game.claims if is_now(claim.moment)]
        endings = [ending for ending in game.endings if is_now(ending.moment)]
        if claims or endings:
            with self.when(is_timed):
                for claim in claims:
                    self.emit(self.verify(claim))
                self._test_endings(endings)

    def verify(self, claim: rules.Claim) -> p.Verify:
        return p.Verify(claim, self._condition(claim, Env(self.context, peeks=True)))

    def _condition(self, timed: rules.Claim | rules.Ending, env: Env) -> c.Expr:
        def build() -> c.Expr:
            condition = timed.condition
            assert condition
            made = definitions.function(
                timed.name, (), lambda inner: values.lower(condition, inner), env
            )
            return definitions.apply(made, (), env)

        found: c.Expr = self.context.once(timed, build)
        return found

    def changed(self, what: c.Slot | frozenset[int] | None = None) -> None:
        """Tests the endings that read a slot or some things that have just changed, or all."""
        due = [one for one in self.context.rules.endings if one.condition and not one.moment]
        self._test_endings([one for one in due if what is None or self._reads(one, what)])

    def _reads(self, ending: rules.Ending, what: c.Slot | frozenset[int]) -> bool:
        def find() -> set[object]:
            found: set[object] = set()
            for part in walk.walk(self._condition(ending, Env(self.context)), into_functions=True):
                if isinstance(part, c.Load):
                    found.add(part.slot)
                elif isinstance(part, c.Cards | c.Pieces | c.Location):
                    things = part if isinstance(part, c.Cards) else getattr(part, "sort", None)
                    found.update(make.ids(things or part.thing))  # type: ignore[union-attr]
            return found

        read: set[object] = self.context.once((ending, "reads"), find)
        return what in read if isinstance(what, c.Slot) else not read.isdisjoint(what)

    def _test_endings(self, endings: list[rules.Ending]) -> None:
        if not endings or self.quiet:
            return
        context, conditions = self.context, []
        if self.routine in context.survey.in_setup or (self.way_out and self.routine is None):
            conditions.append(make.load(self.playing))
        if self.secret and context.actor:
            conditions.append(make.is_none(make.load(context.actor)))
        with self.when(make.all_of(conditions)):
            for ending in endings:
                with self.when(self._condition(ending, Env(context))):
                    self.finish(ending)

    def finish(self, ending: rules.Ending) -> None:
        self.store(self.context.ending, make.thing(ending.id))
        self.close(p.Finish())
