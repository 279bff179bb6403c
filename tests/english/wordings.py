"""Small games for the tests of English, and all the words that a game prints."""

import re
from pathlib import Path

from rulespec.english.text import plain
from rulespec.english.wording import English
from rulespec_compiler.diagnostics import RulesError
from rulespec_compiler.model.rules import Example
from rulespec_compiler.model.world import Kind
from rulespec_compiler.semantics import check
from rulespec_compiler.variants import assemble_text

HERE = Path(__file__).parent
SAMPLES = ("cards.rules", "board.rules")

TABLE = """\
game "Test":
  players 2 to 3
kind Suit: hearts, spades
card Card:
  suit: Suit
  value: 1 to 3
piece Coin: 30
place deck: Card, face down
place pot: Coin
place player.hand: Card, seen by owner
place player.coins: Coin
place suit.pile: Card, holds 2
track target: 0 to 20 = 0
track leader: Player
track player.wins: 0 to 9 = 0
track player.is_asleep: yes or no = no
winner:
  highest player.wins
play:
  take turns, once each:
    must act
    must act
"""


def checked(text, players=None, path=HERE / "test.rules"):
    return check(assemble_text(text, str(path)).file, players)


def sample(name):
    return (HERE / name).read_text(encoding="utf-8")


def english(text, folder=None):
    return English(checked(text), folder)


def passage(wording, name):
    return wording.passage(next(n for n in wording.rules.declarations if n.name == name))


def acted(lines, more=""):
    """The words for an action with these lines, in the game of TABLE."""
    body = "".join(f"  {line}\n" for line in lines.split("\n"))
    return str(passage(english(f"{TABLE}{more}\naction act:\n{body}"), "act"))


def printed(rules):
    """Everything that a rulebook has of the rules, without the examples."""
    wording = English(rules)
    named = [*rules.declarations, *rules.endings, *rules.powers, rules.winner]
    said = [plain(wording.notes(rules.notes))]
    for one in dict.fromkeys(filter(None, named)):
        if wording.is_printed(one) and not isinstance(one, Example):
            said += [wording.passage(one).title, str(wording.passage(one))]
        if isinstance(one, Kind):
            catalogue = wording.catalogue(one)
            said += [str(wording.component(one) or ""), plain([catalogue] if catalogue else [])]
    said += [plain(wording.conventions()), plain(wording.program_limits())]
    return "\n".join(filter(None, said))


_SWAPS = (
    (r"(?<![\w.])\d+(?![\w%])", lambda found: str(int(found[0]) + 1)),
    (r"\d+(?=%)", lambda found: str(int(found[0]) + 1)),
    (r"<=", "<"), (r">=", ">"), (r" < ", " <= "), (r" > ", " >= "), (r" [<>]=? ", " is "),
    (r"\bis not\b", "is"), (r"\bis\b(?! not)", "is not"), (r"(?<!is )\bnot ", ""),
    (r"\band\b", "or"), (r"\bor\b", "and"), (r"\bany\(", "all("), (r"\ball\(", "any("),
    (r"\bmin\(", "max("), (r"\b(max|sum)\(", "min("), (r" \+ ", " - "), (r" [-*] ", " + "),
    (r"\bmust\b", "may"), (r"\bmay\b", "must"), (r"\bpay\b", "move"), (r"\bcannot\b", "can"),
    (r"\bhighest\b", "lowest"), (r"\blowest\b", "highest"), (r"\bprefer\b", "require it:"),
    (r"\bfirst of\b", "last of"), (r"\blast of\b", "first of"), (r"\btop of\b", "bottom of"),
    (r"\bbottom of ", ""), (r"\bclockwise\b", "counterclockwise"), (r"\.next\b", ".previous"),
    (r"\bcounterclockwise\b", "clockwise"), (r"\.previous\b", ".next"), (r"\byes$", "no"),
    (r"\bno$", "yes"), (r"\bempty\b", "full"), (r"\bfull\b", "empty"), (r"\bup to ", ""),
    (r"rounded up", "rounded down"), (r"rounded down", "rounded up"), (r"\bplus\b", "minus"),
    (r"\bminus\b", "plus"), (r"\bwrapping\b", "bouncing"), (r"\bbouncing\b", "wrapping"),
    (r"\bexactly\b", "at most"), (r"after each", "before each"), (r"\byour\.", "your.next."),
    (r", (if possible|as far as possible|once each|repeatedly|face down|in force)", ""),
    (r", seen by owner", ""), (r"seen by owner", "seen by others"), (r", holds \w+", ""),
    (r", (if|until) (?!possible)[^,:()]+(?=$|[,:])", ""), (r" where [^,:()]+(?=$|[,:)])", ""),
    (r"\bothers\b", "everyone"), (r" from leader\b", ""), (r" to leader$", ""),
)  # fmt: skip
_NO_RULE = re.compile(r"\s*($|#|>|ruling |written |section |game |players |designer )")
_CHECK = re.compile(r"^(example|always|sometimes|aim) .*\n(?: .*\n|\n)*", re.MULTILINE)


def without_checks(text):
    return _CHECK.sub("", text)


def mutants(text):
    """Each small change to a rule, as the changed line and the whole changed file."""
    lines = text.split("\n")
    for at, line in enumerate(lines):
        if _NO_RULE.match(line):
            continue
        changed = [
            [line[: found.start()] + (new(found) if callable(new) else new) + line[found.end() :]]
            for pattern, new in _SWAPS
            for found in re.finditer(pattern, line)
        ]
        for new in [*changed, *([[]] if line.startswith(" ") else [])]:
            yield f"{line} -> {new}", "\n".join([*lines[:at], *new, *lines[at + 1 :]])


def unnoticed(text, path=HERE / "test.rules", keep=lambda number: True):
    """The valid changes that leave the words as they were, and how many valid ones were tried."""
    text = without_checks(text)
    before, missed, tried = printed(checked(text, path=path)), [], 0
    for number, (change, mutant) in enumerate(mutants(text)):
        if not keep(number):
            continue
        try:
            rules = checked(mutant, path=path)
        except RulesError:
            continue
        tried += 1
        missed += [change] * (printed(rules) == before)
    return missed, tried
