"""The course of a game: the `play` block in, its loops and phases out, as a list or a diagram.

It shows only the order of things. Conditions are left to the rules, and are marked as such.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import attrs

from rulespec.book.document import Figure, sentence
from rulespec.book.edition import Edition
from rulespec.english import grammar
from rulespec.english.text import Block, Listing, Paragraph, Run
from rulespec.scene.svg import LINE, Canvas, text_width, wrap
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import statements as st
from rulespec_compiler.model.rules import Routine, Setting
from rulespec_compiler.model.walk import find

_FEW_BOXES = 3
_GAP = 15
_PAD = 9
_RETURN = 14


@attrs.frozen
class Stage:
    """A loop if it has `inner` stages and `repeats`. `routine` is the rule that it stands for."""

    label: str
    inner: tuple[Stage, ...] = ()
    repeats: bool = False
    routine: Routine | None = None


def stages(edition: Edition) -> tuple[Stage, ...]:
    """A game of one or two phases is shown a level deeper, so that there is something to see."""
    play = edition.routine("play")
    found: tuple[Stage, ...] = ()
    for depth in range(2):
        found = tuple(_Reader(edition, depth).block(play.body if play else (), ()))
        if len(list(leaves(found))) >= _FEW_BOXES or (depth == 0 and len(list(leaves(found))) == 2):
            break
    return found


def leaves(found: Sequence[Stage]) -> Iterator[Stage]:
    for stage in found:
        yield from leaves(stage.inner) if stage.inner else [stage]


@attrs.frozen
class _Reader:
    edition: Edition
    depth: int

    def block(self, body: st.Block, inside: tuple[Routine, ...]) -> Iterator[Stage]:
        for line in body:
            for stage in self.line(line, inside):
                is_conditional = line.guard is not None or isinstance(line, st.Cases)
                label = self.edition.say("sometimes", stage=stage.label)
                yield attrs.evolve(stage, label=label) if is_conditional else stage

    def line(self, line: st.Statement, inside: tuple[Routine, ...]) -> Iterator[Stage]:
        match line:
            case st.Do(call=call) | st.Decide(call=call) if call:
                yield self.call(call.routine, inside)
            case st.Step() if line.name and not _phases(line.body):
                yield Stage(grammar.capital(grammar.words(line.name)))
            case st.Step() | st.Finally():
                yield from self.block(line.body, inside)
            case st.Cases():
                for case in line.cases:
                    yield from self.block(case.body, inside)
            case st.TakeTurns(once_each=True) if self.edition.rules.player_counts[-1] == 1:
                yield from self.block(line.body, inside)
            case st.Repeat() | st.ForEach() | st.TakeTurns() | st.Together():
                if inner := tuple(self.block(line.body, inside)):
                    yield Stage(self.loop(line), inner, not isinstance(line, st.Together))

    def call(self, routine: Routine, inside: tuple[Routine, ...]) -> Stage:
        title = self.edition.title(routine)
        opens = _phases(routine.body) or (len(inside) < self.depth and routine.role == "phase")
        inner: tuple[Stage, ...] = ()
        if opens and routine not in inside:
            inner = tuple(self.block(routine.body, (*inside, routine)))
        return Stage(title, inner if len(list(leaves(inner))) > 1 else (), routine=routine)

    def loop(self, line: st.Repeat | st.ForEach | st.TakeTurns | st.Together) -> str:
        say = self.edition.say
        match line:
            case st.TakeTurns():
                return say("each_turn")
            case st.Together():
                return say("together")
            case st.ForEach():
                return say("each", thing=grammar.words(line.binding.variable.name))
        noun = grammar.words(line.counter.what.name) if line.counter else None
        count = self.constant(line.repetition.exactly if line.repetition else None)
        label = say("each", thing=noun) if noun else say("again")
        return label if count is None else say("so_many", loop=label, count=count)

    def constant(self, expr: ex.Expr | None) -> object:
        """A number that is the same for every player count."""
        match expr:
            case ex.Constant(value=value) | ex.Read(what=Setting(value=value, in_a_program=False)):
                return value
        return None


def _phases(body: st.Block) -> bool:
    return any(line.call and line.call.routine.role == "phase" for line in find(body, st.Do))


def outline(edition: Edition, found: Sequence[Stage], told: bool = False) -> Listing:
    """With `told`, each phase has its one-sentence summary."""
    items: list[tuple[Block, ...]] = []
    for stage in found:
        tells = told and stage.routine and not stage.inner
        label = sentence(Run(stage.label + ("." if tells else ""), "strong" if told else "plain"))
        summary = [edition.english.summary(stage.routine)] if tells and stage.routine else []
        inner = [outline(edition, stage.inner, told)] if stage.inner else []
        items.append((Paragraph((label, *summary)), *inner))
    return Listing(tuple(items), numbered=len(items) > 1)


def diagram(edition: Edition) -> Figure | None:
    found = stages(edition)
    if len(list(leaves(found))) < 2:
        return None
    ends = [Stage(edition.say("setup"))] if edition.routine("setup") else []
    whole = [*ends, *found, Stage(edition.say("game_end"))]
    canvas = Canvas(edition.theme.style)
    width = min(edition.width - 2, _width(whole))
    height = _draw(canvas, whole, 1, 1, width, terminals=(*ends, whole[-1]))
    words = (outline(edition, whole),)
    picture = canvas.picture(width + 2, height + 1, _spoken(whole) + ".")
    return Figure(picture, edition.say("flow"), words)


def _spoken(found: Sequence[Stage]) -> str:
    parts = (f"{s.label} ({_spoken(s.inner)})" if s.inner else s.label for s in found)
    return ", then ".join(parts)


def _is_a_row(found: Sequence[Stage]) -> bool:
    return 1 < len(found) <= 4 and not any(stage.inner for stage in found)


def _box_width(stage: Stage) -> float:
    return max(76, text_width(stage.label, bold=True) + 2 * _PAD + 6)


def _width(found: Sequence[Stage]) -> float:
    if _is_a_row(found):
        return len(found) * (max(map(_box_width, found)) + _GAP) - _GAP
    around = 2 * (_PAD + _RETURN)
    return max(max(_box_width(s), _width(s.inner) + around if s.inner else 150) for s in found)


def _draw(
    canvas: Canvas,
    found: Sequence[Stage],
    x: float,
    y: float,
    width: float,
    terminals: Sequence[Stage] = (),
) -> float:
    """Returns where the last stage ends."""
    if _is_a_row(found) and _width(found) <= width + 1:
        step = (width + _GAP) / len(found)
        for at, stage in enumerate(found):
            bottom = _box(canvas, stage, x + at * step, y, step - _GAP, False)
            if at:
                middle = (y + bottom) / 2
                canvas.arrow([(x + at * step - _GAP, middle), (x + at * step, middle)])
        return bottom
    for at, stage in enumerate(found):
        if at:
            canvas.arrow([(x + width / 2, y), (x + width / 2, y + _GAP)])
            y += _GAP
        if stage.inner:
            y = _frame(canvas, stage, x, y, width)
        else:
            own = min(width, max(_box_width(other) for other in found if not other.inner) + 30)
            is_terminal = any(stage is terminal for terminal in terminals)
            y = _box(canvas, stage, x + (width - own) / 2, y, own, is_terminal)
    return y


def _box(canvas: Canvas, stage: Stage, x: float, y: float, width: float, dark: bool) -> float:
    style, lines = canvas.style, wrap(stage.label, width - _PAD, bold=True)
    height = len(lines) * LINE + 9
    fill, ink = (style.accent, style.paper) if dark else (style.tint, style.ink)
    canvas.rect(x, y, width, height, fill, style.accent, radius=height / 2 if dark else 3)
    canvas.lines(x + width / 2, y + 4.5, lines, ink, bold=True, anchor="middle")
    return y + height


def _frame(canvas: Canvas, stage: Stage, x: float, y: float, width: float) -> float:
    style, lines = canvas.style, wrap(stage.label, width - 2 * _PAD, bold=True)
    canvas.lines(x + _PAD, y + 4, lines, style.accent, bold=True)
    top, side = y + len(lines) * LINE + 9, _PAD + _RETURN
    bottom = _draw(canvas, stage.inner, x + side, top, width - 2 * side)
    if stage.repeats:
        right, middle = x + width - _PAD, x + width / 2
        is_row = _is_a_row(stage.inner) and _width(stage.inner) <= width - 2 * side + 1
        if is_row:
            left, level = x + _PAD, (top + bottom) / 2
            turn = [(right, level), (right, bottom + 8), (left, bottom + 8), (left, level)]
            canvas.arrow([(right - _RETURN, level), *turn, (x + side, level)])
        else:
            first = stage.inner[0]
            boxes = [_box_width(other) for other in stage.inner if not other.inner]
            own = width - 2 * side if first.inner else min(width - 2 * side, max(boxes) + 30)
            turn = [(middle, bottom + 8), (right, bottom + 8), (right, top + 11)]
            canvas.arrow([(middle, bottom), *turn, (middle + own / 2, top + 11)])
        bottom += 7
    canvas.rect(x, y, width, bottom + _PAD - y, "none", style.muted, radius=6, dashed=True)
    return bottom + _PAD
