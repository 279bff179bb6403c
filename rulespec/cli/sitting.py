"""One game at one keyboard: asks people and bots in turn until it ends or someone leaves.

A person is shown only their own view and log. Between two people, a cover hides the screen
whenever either could have something secret on it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from rulespec.bots import MOST_DECISIONS, Bot, Turn
from rulespec.cli import picking
from rulespec.cli.picking import Entry, Group
from rulespec.cli.screen import Screen
from rulespec.engine import IllegalMove, Move, State
from rulespec.engine.asking import Choice
from rulespec.english import grammar
from rulespec.scene import Scene, secrets, wording
from rulespec.scene.parts import Item
from rulespec_compiler.diagnostics import UsageError, suggest

MOST_NEWS = 40
"""How many lines of the log are shown before a turn."""
LATEST = 6
"""How many of them are told again under a board, which may have pushed them off the screen."""

HELP = """\
  3            make move 3, or open list 3
  bid 120      type a move: its action, then its choices with commas between
  red 7        or just enough of its words to tell it from the others
  back         leave a list that you opened
  look NAME    all about a card or a space; alone, the table again
  rules NAME   the rule for an action or a term; alone, for the moves on offer
  why bid 120  whether a move is allowed, and if not, which rule refuses it
  score        how each score adds up
  log          all that you have seen happen
  undo         take back the last move that a person made
  save FILE    save the game and play on; the file may be left out
  quit         save the game and stop"""


class Leave(Exception):
    """A person wants to stop."""


class Sitting:
    """`seats` has a bot for each seat, or None for a person. `save` returns the file it wrote."""

    def __init__(
        self,
        state: State,
        seats: Sequence[Bot | None],
        screen: Screen,
        save: Callable[[State, Path | None], Path],
    ) -> None:
        self.state, self.seats, self.screen, self._save = state, seats, screen, save
        self.people = [seat for seat, bot in enumerate(seats) if bot is None]
        self._told: dict[int | None, int] = {}
        self._last: int | None = None
        self._showed_secrets = False

    def run(self) -> None:
        limit = self.state.decisions + MOST_DECISIONS
        while (seat := self.state.player) is not None and self.state.decisions < limit:
            bot = self.seats[seat]
            move = bot.choose(Turn(self.state)) if bot else self._turn(seat)
            if move:
                self.state.apply(move)

    def finish(self) -> None:
        """Shows how it ended, to whoever may be looking."""
        seat = self.people[0] if len(self.people) == 1 else None
        if self._showed_secrets:
            self.screen.clear()
        self._news(seat, MOST_NEWS if self.people else None)
        self.screen.scene(self.state, seat)

    # ---- Showing

    def _cover(self, seat: int) -> None:
        if len(self.people) < 2:
            return
        has_secrets = secrets.has_secrets(self.state, seat)
        if seat != self._last and (has_secrets or self._showed_secrets):
            if self._last is not None:
                self.screen.clear()
            answer = self.screen.ask(f"Pass to player {seat + 1}, who then presses Enter. ")
            if answer.lower() in ("q", "quit"):
                raise Leave
            self._showed_secrets = False
        self._last, self._showed_secrets = seat, self._showed_secrets or has_secrets

    def _news(self, seat: int | None, most: int | None) -> list[str]:
        log = self.state.log(seat)
        news, self._told[seat] = log[self._told.get(seat, 0) :], len(log)
        if most and len(news) > most:
            news = [f"({len(news) - most:,} earlier lines: type `log`.)", *news[-most:]]
        self.screen.paragraphs(news)
        self.screen.say()
        return news

    # ---- Asking

    def _turn(self, seat: int) -> Move | None:
        """None if the game has gone back to an earlier decision."""
        screen, state = self.screen, self.state
        self._cover(seat)
        if len(self.people) > 1:
            self._told[None] = len(state.log(None))
        screen.say("", "=" * min(screen.width, 60))
        news, scene = self._news(seat, MOST_NEWS), screen.scene(state, seat)
        if news and (scene.loops or not all(board.has_pieces_only for board in scene.boards)):
            screen.paragraphs(["Latest", *(f"  {line}" for line in news[-LATEST:]), ""])
        trail, choices, is_listed = [Group("", tuple(state.moves()))], state.choices(), False
        while True:
            entries = picking.entries(trail[-1], choices)
            if not is_listed:
                screen.say(f"{trail[-1].title} (or `back`):" if trail[1:] else state.prompt)
                screen.numbered([entry.text for entry in entries])
            line, is_listed = screen.ask(f"Player {seat + 1}> "), True
            try:
                match self._answer(line, entries, scene):
                    case Move() as move:
                        return move
                    case Group() as group:
                        trail, is_listed = [*trail, group], False
                    case "back":
                        trail, is_listed = trail[:-1] or trail, False
                    case "list":
                        is_listed = False
                    case "undone":
                        return None
            except (IllegalMove, UsageError) as refusal:
                screen.paragraphs([str(refusal)])

    def _answer(self, line: str, entries: list[Entry], scene: Scene) -> Move | Group | str | None:
        word, _, rest = line.partition(" ")
        if line.isdecimal():
            if len(line) > 9 or not 1 <= int(line) <= len(entries):
                raise UsageError(f"Type a number from 1 to {len(entries)}, or `help`.")
            target = entries[int(line) - 1].target
            return self._amount(target) if isinstance(target, Choice) else target
        # A game's own action wins over a command of the same name, which a slash brings back.
        if line and (move := picking.typed(self.state, line)):
            return move
        match word.lower().removeprefix("/"), rest.strip():
            case "" | "moves", _:
                return "list"
            case "back" | "b", _:
                return "back"
            case "help" | "h" | "?", _:
                self.screen.say(*HELP.split("\n"))
            case "look" | "l", "":
                self.screen.scene(self.state, scene.seat)
                return "list"
            case "look" | "l", name:
                self._look(name, scene)
            case "rules" | "rule" | "r", name:
                self._rules(name)
            case "why", words:
                self._why(words)
            case "score" | "scores", _:
                self.screen.scores(self.state, scene.seat)
            case "log", _:
                self.screen.paragraphs(self.state.log(scene.seat))
            case "undo" | "u", _:
                self._undo()
                return "undone"
            case "save" | "s", name:
                path = self._save(self.state, Path(name.strip("\"'")) if name else None)
                self.screen.say(f"Saved as {path}")
            case "quit" | "q" | "exit", _:
                raise Leave
            case _:
                moves = picking.alluded(self.state, line)
                if not moves:
                    raise UsageError("That is not a move here. Type a move's number, or `help`.")
                return Group(f"Moves with `{line}`", tuple(moves)) if moves[1:] else moves[0]
        return None

    def _amount(self, choice: Choice) -> Move:
        answers = []
        for name in choice.names:
            span = " ({:,} to {:,})".format(*choice.ranges[name]) if name in choice.ranges else ""
            answer = self.screen.ask(f"{grammar.capital(grammar.words(name))}{span}: ")
            answers.append(answer.replace(",", "").lstrip("$€£") if span else answer)
        return self.state.move(choice.action, *answers)

    def _why(self, words: str) -> None:
        words = words.removeprefix("not ")
        actions = picking.actions_meant(self.state, words)
        for action in actions:
            try:
                picking.require_a_way(self.state, action)
            except IllegalMove as refusal:
                self._refused(
                    refusal, f"{grammar.capital(grammar.words(action))}: " * bool(actions[1:])
                )
            else:
                self.screen.say(f"You may do that now: {grammar.words(action)}.")
        if actions:
            return
        try:
            move = picking.typed(self.state, words) if words else None
        except IllegalMove as refusal:
            self._refused(refusal)
            return
        if move is None:
            options = self.state.asking().menu.options
            names = dict.fromkeys(grammar.words(option.name) for option in options)
            raise UsageError(f"After `why`, type a move of this decision: {', '.join(names)}.")
        self.screen.say("That move is allowed. Type it without `why` to make it.")

    def _refused(self, refusal: IllegalMove, lead: str = "") -> None:
        where = [f"The rule is at {refusal.reason.span}."] if refusal.reason else []
        self.screen.paragraphs([f"{lead}{refusal}", *where])

    def _undo(self) -> None:
        earlier = self.state.copy()
        while earlier.undo():
            if earlier.player in self.people:
                self.state = earlier
                self._told = {s: min(n, len(earlier.log(s))) for s, n in self._told.items()}
                self.screen.say("The move is taken back.")
                return
        raise UsageError("There is no move to take back.")

    def _look(self, name: str, scene: Scene) -> None:
        stage, world = self.screen.stage, self.screen.game.rules.world
        # What is printed on a card or a space is no secret, wherever it lies.
        printed = (
            Item(thing.id, stage.names.thing(thing.id), facts=stage.facts.fields(thing.id))
            for thing in world.things
            if thing.kind and thing.face == thing.id
        )
        every = {item.thing: item for item in printed if item.facts or item.thing in world.cards}
        items = sorted((every | scene.known).values(), key=lambda item: item.thing)
        found = [item for item in items if item.label.casefold() == name.casefold()]
        found = found or [item for item in items if name.casefold() in item.label.casefold()]
        if not found:
            fix = suggest(
                name, (item.label for item in items), "Type the name of a card or a space."
            )
            raise UsageError(f"There is no `{name}`. {fix}")
        for item in found:
            self.screen.paragraphs(wording.closely(item))

    def _rules(self, name: str) -> None:
        from rulespec.english.wording import English

        game = self.screen.game
        english, declared = English(game.rules, game.folder), game.rules.declarations
        by_name = {grammar.words(one.name).casefold(): one for one in reversed(declared)}
        by_name |= {"winner": game.rules.winner} if game.rules.winner else {}
        options = (move.form.option for move in self.state.moves())
        offered = dict.fromkeys(option.routine for option in options if option and option.routine)
        wanted = grammar.words(name).casefold()
        if name and wanted not in by_name:
            fix = suggest(wanted, by_name, "Try an action, a phase, a place or `winner`.")
            raise UsageError(f"The rules have no `{name}`. {fix}")
        if not (name or offered):
            raise UsageError("Say which rule, as in `rules winner`.")
        for named in [by_name[wanted]] if name else list(offered):
            passage = english.passage(named)
            self.screen.paragraphs([f"{passage.title}:", *str(passage).split("\n")])
