"""Changes a game by machine, and tells whether its rulebook and its play have changed."""

import csv
import io
import random
import re
import shutil
from pathlib import Path

import attrs

from rulespec import catalog
from rulespec.book import rendering, summary
from rulespec.book.document import Sheet, SheetStep
from rulespec.book.edition import Edition
from rulespec.book.rulebook import rulebook
from rulespec.book.theme import Theme
from rulespec.checks.examples import run_example
from rulespec.engine import Engine
from rulespec.game import Rulebase
from rulespec_compiler.diagnostics import RulesError, UsageError
from rulespec_compiler.variants import mechanics

CAT_GAMES = ("cat-between-us", "cathood", "cat-therapy", "cat-opoly")

_OPPOSITES = [
    *(("<=", "<"), (">=", ">"), ("and", "or"), ("any", "all"), ("may", "must"), ("+", "-")),
    *(("highest", "lowest"), ("first", "last"), ("top", "bottom"), ("min", "max"), ("yes", "no")),
    *(("clockwise", "counterclockwise"), ("empty", "full"), ("plus", "minus"), ("up", "down")),
    *(("before", "after"), ("exactly", "at most"), ("others", "everyone"), ("next", "previous")),
    *(("wrapping", "bouncing"), ("prefer", "require"), ("pay", "move")),
]
_SWAPS = [*_OPPOSITES, *((b, a) for a, b in _OPPOSITES), ("is not", "is"), ("is", "is not")]
_SWAPS += [("<", ">"), (">", "<"), ("not", ""), ("*", "+")]
_NO_RULE = re.compile(r"\s*(>|#|ruling |written |$)")
_NO_PLAY = ("example ", "always ", "sometimes ", "aim ", "section ", "game ")
_HAS_ORDER = ("setup", "play", "phase", "rule", "action", "define", "ranking", "winner")
_ROWS_OF_A_COLUMN = 3
_DECISIONS = 300


@attrs.frozen
class Mutation:
    file: Path
    text: str = attrs.field(repr=False)
    what: str


def _edits(line):
    for found in re.finditer(r"(?<![\w.])\d+(?!\w)", line):
        yield line[: found.start()] + str(int(found[0]) + 1) + line[found.end() :]
    for old, new in _SWAPS:
        for found in re.finditer(rf"(?<![\w<>]){re.escape(old)}(?![\w=])", line):
            yield line[: found.start()] + new + line[found.end() :]
    for found in re.finditer(r", [a-z][^,:()]*(?=[,:]|$)| where [^,:()]*(?=[,:)]|$)", line):
        # `in steps` only says how a program asks for a move.
        if found[0] != ", in steps":
            yield line[: found.start()] + line[found.end() :]


def _of_rules(path, indent=0):
    """`indent` is that of the declarations."""
    lines = path.read_text(encoding="utf-8").split("\n")
    is_play = has_order = False

    def mutation(at, count, new, what):
        text = "\n".join([*lines[:at], *new, *lines[at + count :]])
        return Mutation(path, text, f"{path.name}:{at + 1}: {what}")

    def margin(at):
        return len(lines[at]) - len(lines[at].lstrip()) if at < len(lines) else 0

    for at, line in enumerate(lines):
        if margin(at) == indent and line[indent:][:1].isalpha():
            is_play = not line[indent:].startswith(_NO_PLAY) and "outlook" not in line
            has_order = line[indent:].startswith(_HAS_ORDER)
        if not is_play or _NO_RULE.match(line):
            continue
        # The range of a setting or a field only says which values may be given.
        allowed = re.match(r"( *setting | +)\w+: (\d+ to \d+|yes or no)", line)
        start = allowed.end() if allowed and not has_order else 0
        for new in (line[:start] + rest for rest in _edits(line[start:])):
            yield mutation(at, 1, [new], f"`{line.strip()}` to `{new.strip()}`")
        if margin(at) > indent and margin(at + 1) <= margin(at):
            yield mutation(at, 1, [], f"without `{line.strip()}`")
        if has_order and margin(at) == margin(at + 1) >= max(margin(at + 2), indent + 1):
            yield mutation(at, 2, [lines[at + 1], line], f"`{line.strip()}` a line later")


def _of_sheet(path):
    rows = list(csv.reader(io.StringIO(path.read_text(encoding="utf-8"))))
    dice = random.Random(path.name)
    for column, name in enumerate(rows[0]):
        for at in dice.sample(range(1, len(rows)), min(_ROWS_OF_A_COLUMN, len(rows) - 1)):
            old = rows[at][column]
            others = sorted({row[column] for row in rows[1:]} - {old})
            if not old.isdigit() and not others:
                continue
            new = str(int(old) + 1) if old.isdigit() else dice.choice(others)
            changed = [row[:] for row in rows]
            changed[at][column] = new
            text = io.StringIO()
            csv.writer(text, lineterminator="\n").writerows(changed)
            what = f"{path.name}:{at + 1}: {name} from `{old}` to `{new}`"
            yield Mutation(path, text.getvalue(), what)


class Subject:
    """Copies of a bundled game and of the library, which are changed one way at a time."""

    def __init__(self, name, folder, monkeypatch):
        library = shutil.copytree(mechanics.LIBRARY, folder / "library")
        monkeypatch.setattr(mechanics, "LIBRARY", library)
        self.folder = shutil.copytree(catalog.FOLDER / name, folder / name)
        monkeypatch.setattr(summary, "sheet", lambda _: Sheet("", "", (SheetStep({}),)))
        game = Rulebase(self.folder).game()
        self.mutations = list(_of_rules(self.folder / "game.rules"))
        for sheet in sorted({source.path for source in game.rules.sheets}):
            self.mutations += _of_sheet(self.folder / sheet)
        for used in sorted(Path(source.path) for source in game.sources):
            self.mutations += _of_rules(used, 2) if used.parent == library else ()
        self.text = self._text()
        self._plays = None

    def _text(self):
        """The rules alone: a picture, sample round or summary that changes must not hide a gap."""
        base = Rulebase(self.folder)
        edition = Edition(base.game(base.player_counts[-1]), Theme(), 480)
        book = rulebook(edition, played=False)
        return rendering.render("book", "md", edition.theme, {"book": book})

    def _play(self):
        base, seen = Rulebase(self.folder), []
        for players in base.player_counts:
            engine = Engine(base.game(players).lower(examples=True))
            seen += [run_example(engine, one).failure is None for one in engine.program.scripts]
            seen += [_random_game(engine, seed) for seed in range(2)]
        return seen

    def verdict(self, mutation):
        """`refused`, `told`, `harmless` (no difference in play was found) or `drift`."""
        path = mutation.file
        original = path.read_bytes()
        path.write_text(mutation.text, encoding="utf-8")
        try:
            if self._text() != self.text:
                return "told"
            plays = self._play()
        except (RulesError, UsageError):
            return "refused"
        finally:
            path.write_bytes(original)
        self._plays = self._plays or self._play()
        return "harmless" if plays == self._plays else "drift"


def _random_game(engine, seed):
    """Moves are picked by their words, since the order of a list of moves is no part of play."""
    dice, seen = random.Random(seed), []
    try:
        state = engine.start(seed)
        while not state.is_over and state.decisions < _DECISIONS:
            moves = sorted(state.moves(), key=str)
            places = state.view(state.player)["places"] if state.decisions % 10 == 0 else None
            seen.append((state.player, [*map(str, moves)], places))
            state.apply(dice.choice(moves))
        return [*seen, state.winners, state.scores]
    except RulesError:
        return [*seen, "fault"]
