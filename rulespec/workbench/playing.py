"""The page's calls about the table. Each answers with what the shown seat now sees.

A move comes with the `turn` that it was offered in, so a second click or a second window cannot
make a move in a position that its player has not seen.
"""

from __future__ import annotations

import attrs

from rulespec import saves
from rulespec.engine import State, records
from rulespec.engine.records import Record
from rulespec.workbench import calls, offers, openings, stepwise
from rulespec.workbench.folder import real
from rulespec.workbench.jobs import Job
from rulespec.workbench.openings import Opening
from rulespec.workbench.project import Data, Project
from rulespec.workbench.table import Table
from rulespec.workbench.transcribing import transcribe
from rulespec_compiler.diagnostics import UsageError


class Playing:
    def __init__(self, project: Project, jobs: dict[str, Job]) -> None:
        self.project, self.jobs = project, jobs
        self.table: Table | None = None

    def _table(self) -> Table:
        if self.table is None:
            raise UsageError("There is no game on the table.")
        return self.table

    def _asked(self, turn: int) -> State:
        if turn != self._table().turn:
            raise UsageError("The game has moved on.")
        return self._table().asked()

    def _lay(self, opening: Opening, at: int = 0, seats: list[str] | None = None) -> Data:
        table = Table(opening, self.project.builds)
        table.seek(at % len(opening.positions))
        if seats is not None:
            table.sit(seats)
        self.table = table
        return table.data()

    def _replayed(self, record: Record, title: str) -> Opening:
        game = self.project.good_game().base.game(record.players, record.settings)
        return openings.of_record(game, record, title)

    # ---- Beginning

    def look(self) -> Data | None:
        return self.table.data() if self.table else None

    def deal(self, seats: list[str], seed: int | None = None) -> Data:
        game = self.project.good_game().replace(players=len(seats))
        return self._lay(Opening(game, "", [game.start(seed, checking=True)]), 0, seats)

    def example(self, name: str) -> Data:
        return self._lay(openings.of_example(self.project.good_game(), name))

    def records(self) -> list[str]:
        return list(self.project.folder.records())

    def record(self, name: str) -> Data:
        """By today's rules, with the variants that it was played with."""
        path = self.project.folder.records().get(name)
        if path is None:
            raise UsageError(f"There is no record `{name}` in the game's folder.")
        record, recipe = records.read(path), self.project.recipe
        main, *variants = map(real, saves.files_of(record, path))
        played = attrs.evolve(recipe, main=main, variants=tuple(variants))
        game = played.base().game(record.players, record.settings)
        return self._lay(openings.of_record(game, record, name))

    def finding(self, index: int) -> Data:
        checked = self.jobs["check"].result if "check" in self.jobs else None
        record = calls.at(checked.records if checked else [], index)
        if checked is None or record is None:
            raise UsageError("This finding did not come from a game.")
        game = checked.recipe.base().game(record.players, record.settings)
        opening = openings.of_record(game, record, "A game that the checker found")
        self._lay(opening, -1)
        self._table().builds = self.jobs["check"].builds
        return self._table().data()

    def renew(self) -> Data:
        """The same moves by the rules as they are now, as far as they still fit."""
        table = self._table()
        game, state = table.game, table.state
        record = Record("", (), self.project.settings, game.players, state.seed, "", state.steps())
        opening = self._replayed(record, table.title)
        return self._lay(opening, -1, None if opening.fault else table.seats)

    # ---- Seats

    def sit(self, seats: list[str]) -> Data:
        self._table().sit(seats)
        return self._table().data()

    def uncover(self) -> Data:
        self._table().uncover()
        return self._table().data()

    def watch(self, seat: int | None) -> Data:
        self._table().watch(seat)
        return self._table().data()

    def review(self) -> Data:
        self._table().review()
        return self._table().data()

    def seek(self, at: int) -> Data:
        self._table().seek(at)
        return self._table().data()

    # ---- Moves

    def move(self, turn: int, index: int, numbers: dict[str, int] | None = None) -> Data:
        """`numbers` replace those of the listed move, by their positions."""
        state = self._asked(turn)
        move = calls.at(state.moves(), index)
        if numbers:
            free = {at: numbers[str(at)] for at in range(len(move.key)) if str(at) in numbers}
            move = offers.with_numbers(state, move, free)
        self._table().play([move])
        return self._table().data()

    def why(self, turn: int, form: int | None, clicks: list[list[int]]) -> list[str]:
        return offers.refusals(self._asked(turn), form, clicks)

    def fill(
        self, turn: int, form: int, answers: dict[str, int | str | list[str]], send: bool = False
    ) -> Data:
        state = self._asked(turn)
        calls.at(offers.forms_of(state), form)
        filled = stepwise.fill(state, form, answers)
        if filled.refusal or not send:
            return {"fields": filled.fields, "refusal": filled.refusal}
        self._table().play(filled.moves)
        return self._table().data()

    def bot(self, turn: int) -> Data:
        if turn == self._table().turn:
            self._table().let_bot_move()
        return self._table().data()

    def undo(self) -> Data:
        self._table().undo()
        return self._table().data()

    # ---- Keeping

    def save(self) -> str:
        table, folder = self._table(), self.project.folder
        state = table.positions[-1]
        if not table.game.base.path.is_file():
            raise UsageError("Save your variant first: a record names the rules' file.")
        path = folder.new_record()
        saves.save(table.game, state.seed, state.steps(), path)
        return path.relative_to(folder.home).as_posix()

    def transcribe(self, title: str, secrets: bool) -> str:
        table = self._table()
        if any(one.name == title.strip() for one in self.project.good_game().rules.examples):
            raise UsageError("There is already an example with this title.")
        return transcribe(table.game, table.state, table.shown, title, secrets)
