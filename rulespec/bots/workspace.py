"""The words that the bots' kernels work in: a game and a plan for each seat in, one block out.

Kernels call it `w`. Its first words are the fields below: a number, or where a stretch begins.
Nothing that a decision leaves in it has any effect on the next.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence

from rulespec.bots.plans import BUILT_IN, Plan, all_options
from rulespec.engine import Engine, sight
from rulespec.engine.provenance import items_of
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core import make, walk
from rulespec_compiler.core.program import Conceal, Decision, Option, Program
from rulespec_compiler.model import statements, types
from rulespec_compiler.model import walk as model_walk

(
    # Numbers
    DICE, STEPS, SIMULATIONS, MEASURE, IS_COMMON, TURN, ACTOR, OPTION_COUNT, MOST_MOVES, UNSEEN,
    EDGE, VERDICT, EDGE_MASK, BEST_SHARE, BEST_MARGIN, JOINT_STANDING, JOINT_GAINS,
    # For each seat
    KINDS, BUDGETS, PER_MOVE, HAS_WISHES, WISHES, OWN_WORDS, OWN_PLACES, OWN_PIECES,
    STANDING, SHARES, MARGINS,
    # For each block, option or place
    FIRST_OPTION, MAY_PASS, IN_STEPS, LIVE_WORDS, VALUE_COUNTS, LISTS, THINGS,
    FITS, ROOMINESS, POINTERS,
    # The moves of a decision
    SPELLED, OPTIONS, NAMED, NAMED_FROM, ALLOWED, KEYS, ROOTS,
    TOTAL_SHARES, TOTAL_MARGINS, SQUARES, DRAFTED, COSTLY, FIELD,
    # Samples
    SPOTS, RANKS, MARKS, POOL, DEALT, SUCCESSORS,
    # Positions, and the tree
    SAMPLE, TRIAL, BEFORE, DRAFTS, PATH, EDGES,
    FIELDS,
) = range(64)  # fmt: skip

RANDOM, GREEDY, MCTS, SCRIPTED = range(4)
NO_MEASURE, BY_SCORE, BY_LOW_SCORE, BY_OUTLOOK = range(4)
SINGLE, LIST, SET = range(3)
KEY, VISITS, CHANCES, SHARE, MARGIN, PROOF, EDGE_WORDS = range(7)
IS_STEP, IS_LIST, IS_SUM, IS_OFFER = 1, 2, 4, 8
"""Flags for a decision that is a later step of an action `in steps`."""

OUTLOOK = 0
"""Its index among the build's functions."""
SPELLING_ROOM = 1 << 18
WIDEST = 1 << 14
DEEPEST = 200
MOST_LEVELS = 32
"""How many steps of one action are thought through."""

PLAYOUT_BUDGET = 1000
OUTLOOK_BUDGET = 200
OUTLOOK_PER_MOVE = 10
"""The default is lower where there is an outlook, since each simulation then weighs its moves."""


def budget_of(plan: Plan, program: Program) -> int:
    return plan.budget or (OUTLOOK_BUDGET if program.yardsticks.outlook else PLAYOUT_BUDGET)


def functions_of(program: Program) -> tuple[core.Function, ...]:
    return (program.yardsticks.outlook or _NO_OUTLOOK,)


_NO_OUTLOOK = core.Function("outlook", (), make.number(0))


class Packer:
    """Lays stretches end to end, after some fields. `size` may be far beyond `words`, in zeros."""

    def __init__(self, fields: int) -> None:
        self.words = [0] * fields
        self.size = fields

    def add(self, words: Iterable[int]) -> int:
        start = self.size
        self.words += [*[0] * (start - len(self.words)), *words]
        self.size = len(self.words)
        return start

    def counted(self, rows: Sequence[Sequence[int]]) -> int:
        return self.add([len(rows), *itertools.chain(*rows)])

    def table(self, field: int, words: Iterable[int]) -> None:
        self.words[field] = self.add(list(words))

    def room(self, words: int, *fields: int) -> None:
        for field in fields:
            self.words[field] = self.size
            self.size += words


def workspace(engine: Engine, plans: Sequence[Plan], position_size: int) -> Packer:
    program, layout, w = engine.program, engine.layout, Packer(FIELDS)
    sticks, world = program.yardsticks, layout.world
    by_score = BY_LOW_SCORE if sticks.lowest_wins else BY_SCORE
    w.words[MEASURE] = BY_OUTLOOK if sticks.outlook else by_score if program.score else NO_MEASURE
    if outlook := sticks.outlook:
        w.words[IS_COMMON] = not any(walk.mentions(outlook.body, x) for x in outlook.parameters)
    w.words[TURN] = layout.slots[sticks.turn].start if sticks.turn else 0
    w.words[ACTOR] = layout.slots[program.actor].start if program.actor else 0
    w.table(KINDS, (BUILT_IN.index(x.kind) if x.kind in BUILT_IN else SCRIPTED for x in plans))
    w.table(BUDGETS, (budget_of(plan, program) for plan in plans))
    per_move = OUTLOOK_PER_MOVE if sticks.outlook else PLAYOUT_BUDGET
    w.table(PER_MOVE, (plan.budget or per_move for plan in plans))
    w.table(HAS_WISHES, (int(plan.has_wishes) for plan in plans))
    _describe_moves(w, program, plans)
    _describe_secrets(w, engine)
    w.room(world.players, STANDING, SHARES, MARGINS)
    w.room(SPELLING_ROOM, SPELLED, NAMED)
    w.room(WIDEST + 1, OPTIONS, NAMED_FROM, ALLOWED, KEYS, ROOTS)
    w.room(WIDEST, TOTAL_SHARES, TOTAL_MARGINS, SQUARES, DRAFTED, COSTLY, FIELD)
    w.room(world.cards.stop + 1, SPOTS, RANKS, MARKS, POOL, DEALT, SUCCESSORS)
    w.room(position_size, SAMPLE, TRIAL, BEFORE)
    has_steps = any(option.kind == "give_up" for _, option in all_options(program))
    w.room(position_size * MOST_LEVELS * has_steps, DRAFTS)
    w.room(2 * DEEPEST, PATH)
    most = max((budget_of(plan, program) for plan in plans if plan.kind == "mcts"), default=0)
    w.room(EDGE_WORDS << (2 * most).bit_length(), EDGES)
    return w


def _describe_moves(w: Packer, program: Program, plans: Sequence[Plan]) -> None:
    listed = all_options(program)
    options = [option for _, option in listed]
    first = {number: at for at, (number, _) in reversed(list(enumerate(listed)))}

    def values(option: Option) -> list[types.Type]:
        return [shown.value.type for shown in option.shown]

    def length(option: Option) -> int:
        return 1 + sum(1 + x.most if isinstance(x, types.Many) else 1 for x in values(option))

    def mask(truths: Iterable[object]) -> int:
        return sum(bool(truth) << at for at, truth in enumerate(truths))

    w.words[OPTION_COUNT] = len(options)
    w.words[MOST_MOVES] = min(WIDEST, SPELLING_ROOM // max(map(length, options), default=1))
    w.table(FIRST_OPTION, (first.get(number, 0) for number in range(max(program.blocks) + 1)))
    passing = {number for number, option in listed if option.kind == "pass"}
    w.table(MAY_PASS, (int(number in passing) for number in range(max(program.blocks) + 1)))
    steps = {number: _step_flags(program, number) for number, x in listed if x.kind == "give_up"}
    w.table(IN_STEPS, (steps.get(number, 0) for number in range(max(program.blocks) + 1)))
    w.table(VALUE_COUNTS, (len(option.shown) for option in options))
    w.table(LISTS, (mask(isinstance(x, types.Many) for x in values(one)) for one in options))
    w.table(THINGS, (mask(map(items_of, values(option))) for option in options))
    w.table(WISHES, (plan.wish(option) for plan in plans for option in options))


def _step_flags(program: Program, block: int) -> int:
    decision = program.block(block).exit
    assert isinstance(decision, Decision)
    line, action = decision.line, decision.options[0].routine
    assert isinstance(line, statements.Choose) and action
    lines = model_walk.walk(action.body)
    asks = (x for x in lines if isinstance(x, statements.Choose | statements.Decide))
    return (
        IS_STEP
        | IS_LIST * (line.how_many != "one")
        | IS_SUM * isinstance(line.variable.type, types.Number)
        | IS_OFFER * any(ask.player for ask in asks)
    )


def _describe_secrets(w: Packer, engine: Engine) -> None:
    program, layout, world = engine.program, engine.layout, engine.layout.world
    families = [world.family_of.get(thing.id) for thing in world.things]
    fits = {
        family: w.add(int(card in family.cards) for card in range(world.cards.stop))
        for family in dict.fromkeys(filter(None, families))
    }
    w.table(FITS, (fits[family] if family else 0 for family in families))
    w.table(ROOMINESS, (len(family.cards) if family else 0 for family in families))
    pointers = engine.evaluator.provenance.pointers if layout.seen is not None else ()
    w.words[POINTERS] = w.counted(
        [
            (address, (SET if slot.type.is_set else LIST) if laid.is_list else SINGLE)  # type: ignore[union-attr]
            for slot, laid in layout.slots.items()
            if slot in pointers
            for address in laid.addresses
        ]
    )
    if layout.shadow:
        _describe_own_things(w, engine)
        points = {number for number, _ in all_options(program)}
        live = {
            number: w.counted([(x.start, x.stop) for x in engine.sampler.own_words[number]])
            for number in sorted(points & _concealed(program))
        }
        w.table(LIVE_WORDS, (live.get(number, 0) for number in range(max(program.blocks) + 1)))


def _concealed(program: Program) -> set[int]:
    """The blocks that can run during `at the same time`."""

    def conceals(number: int, opens: bool) -> bool:
        steps = program.block(number).operations
        return any(isinstance(step, Conceal) and step.opens == opens for step in steps)

    waiting = [number for number in program.blocks if conceals(number, True)]
    found = set(waiting)
    for number in waiting:
        for following in set(program.successors[number]) - found:
            found.add(following)
            waiting += [] if conceals(following, False) else [following]
    return found


def _describe_own_things(w: Packer, engine: Engine) -> None:
    """What `sight.copy_own` copies, for each seat."""
    layout = engine.layout
    box, words, pieces, owned = layout.places[layout.world.box], [], [], []
    for player in layout.world.player_ids:
        places = {place: layout.places[place] for place in sight.own_places(layout, player)}
        spans = [(laid.words.start, laid.words.stop) for laid in places.values()]
        spans += [(span.start, span.stop) for span in sight.own_values(layout, player)]
        words.append(w.counted(spans))
        counts = [
            (place, address, box.counts[sort], layout.where.get(sort, 0))
            for place, laid in places.items()
            for sort, address in laid.counts.items()
        ]
        pieces.append(w.counted(counts))
        owned.append(w.add(int(thing.id in places) for thing in layout.world.things))
    w.table(OWN_WORDS, words)
    w.table(OWN_PIECES, pieces)
    w.table(OWN_PLACES, owned)
