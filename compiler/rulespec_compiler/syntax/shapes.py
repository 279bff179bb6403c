"""What a right line looks like: the examples and advice that syntax errors offer as fixes."""

from __future__ import annotations

import attrs


@attrs.frozen
class Family:
    """`advice` says what such lines look like, and `home` where they go."""

    advice: str
    home: str = ""


FAMILIES = {
    "declaration": Family(
        "Start with a word such as `game`, `card`, `place`, `track`, `phase` or `action`.",
        "Start it at the left edge, outside any block.",
    ),
    "statement": Family(
        "Start with a verb such as `move`, `deal`, `set`, `choose`, `do` or `repeat`.",
        "Indent it under `setup:`, `play:`, a `phase`, a `rule` or an `action`.",
    ),
    "part": Family(
        "Under `define`, a line starts with `case`, `otherwise`, `plus` or `minus`.",
        "Indent it under a `define` that ends with a colon.",
    ),
    "criterion": Family(
        "A ranking's lines start with `highest`, `lowest`, `prefer`, `require` or `then`.",
        "Indent it under `winner:` or a `ranking`.",
    ),
    "ability": Family(
        "A power's lines start with `raise`, `lower` or `waive`.",
        "Indent it under `power of ...:`.",
    ),
    "change": Family(
        "A change starts with `set`, `add`, `remove` or `replace`.",
        "Indent it under `variant` or `use`.",
    ),
    "when_empty": Family(
        "Under a place, write `when empty:`, `ruling` or `written`.",
        "Indent it under a `place`.",
    ),
    "note": Family("Only `ruling` and `written` lines can stand under this one."),
    "credit": Family('A header line looks like `players 2 to 4` or `designer "Ada"`.'),
    "field": Family("A field looks like `value: 0 to 6` or `suit: Suit`."),
    "row": Family("A row looks like `3: 10`, `4 to 7: 20` or `8 or more: 30`."),
    "cell": Family("A value looks like `3`, `red`, `2 food, 1 wood` or `advance(3)`."),
}

EXAMPLES = {
    "declaration": (
        "language version 1",
        'game "Pig":',
        'section "Scoring"',
        "setting goal: 1 to 100 = 50",
        "kind Suit: clubs, hearts",
        'card Lure from "lures.csv":',
        "piece Cube: 12 pink, 8 blue",
        'table hand_size(players) from "deal.csv"',
        "place player.hand: Card, seen by owner",
        "grid board of 3 by 3: Mark",
        "track player.wins: 0 to 3 = 0",
        "define player.total = sum(player.dice)",
        "ranking richest of player:",
        "winner:",
        "setup:",
        "play:",
        "phase scoring:",
        "rule refill(row: place):",
        "action draw_a_card:",
        "menu main_action:",
        "event lands(player)",
        "ending out_of_cards: deck is empty",
        "power of sprinter:",
        'always "Nobody is in debt": pot >= 0',
        'sometimes "The deck runs out": deck is empty',
        'aim "Seats are fair": seat_advantage < 10%',
        'accept open-tie "winner", because "A tie is shared."',
        'example "A tie":',
        'variant "Short game" of "game.rules":',
        "use auction:",
        "mechanic market:",
        "needs player.hand: place",
    ),
    "statement": (
        "step deal_hands:",
        "case bust, if die is 1:",
        "otherwise:",
        "finally:",
        "repeat round, at most 7 times:",
        "for each player:",
        "take turns from leader, once each:",
        "at the same time:",
        "do scoring",
        "announce lands(you)",
        "must play_a_card",
        "may draw_a_card",
        "offer draw_a_card",
        "ask leader to choose suit",
        "choose card in your.hand where card.value > 2",
        "end turn",
        "let card = top of deck",
        "require follow_suit: card.suit is led_suit",
        "pay 2 food from your.stores to supply",
        "move card to discards",
        "deal 5 from deck to player.hand",
        "fill row from deck",
        "swap card with top of deck",
        "remove card",
        "shuffle deck",
        "reveal card to leader",
        "set leader to you",
        "add 1 to your.wins",
        "subtract 1 from your.lives",
        "roll die",
        "eliminate you",
        "given target is 11",
        "play draw_a_card",
        "expect player_1.wins is 1",
    ),
    "part": ("case built, if level > 0: 10", "otherwise: 0", "plus cash: 5", "minus debts: 5"),
    "criterion": ("then highest player.wins", "require alive: player.lives > 0"),
    "ability": ("raise hand_limit by 1", "lower room.price by 1", "waive travel.meet_a_dog"),
    "change": ("set goal to 30", "add after setup.deal:", "remove bonus", "replace scoring:"),
    "note": ('ruling "Ties are shared."', 'written "{player} is out", for no'),
}

MODIFIERS = (
    "After a comma comes something like `if ...`, `until ...`, `at most 3 times` or `face down`. "
    "A list goes in square brackets: `[a, b]`."
)

_IF = {
    "statement": "Write `case some_name, if ...:` for a block, or end one line with `, if ...`.",
    "part": "Write `case some_name, if ...: value`.",
}
_ELSE = {"statement": "Write `otherwise:`.", "part": "Write `otherwise: value`."}
_MOVE = {"statement": "Write `move ... to ...`, or `deal 1 from ... to ...`."}
_LOOP = {"statement": "Write `repeat, until ...:`."}

HABITS = {
    **dict.fromkeys(("if", "elif", "when", "unless"), _IF),
    **dict.fromkeys(("put", "give", "draw", "discard"), _MOVE),
    **dict.fromkeys(("while", "until"), _LOOP),
    "else": _ELSE,
}
"""First words that come from other languages or from rulebooks, with what to write instead."""

PHRASES = (
    (
        r"^require (?:\w+ )?@ [^:]+$",
        "A requirement starts with a name, by which refusals and variants speak of it.",
        "Write `require some_name: CONDITION`.",
    ),
    (
        r"^case (?:\w+ )?@ (?![:,]|\w+ [:,]|if )\S",
        "A case starts with a name, by which the rulebook and variants speak of it.",
        "Write `case some_name, if CONDITION:`.",
    ),
    (
        r"^(setting|track) (\w+(?: \. \w+)?) @ = (\S+)",
        r"A \1 needs a type before its value.",
        r"Give the values that it may take, as in `\1 ...: 0 to 10 = \3`.",
    ),
    (
        r"^(track|place) \w+(?: \. \w+)? @ \(",
        r"A \1 can belong to one kind, before its dot, and takes nothing in brackets.",
        "Keep a list, as in `track player.used: some Category`. Or declare a kind with a field "
        r"for each of the two, and give that kind the \1.",
    ),
    (
        r", @ (?:hidden|secret|private)\b",
        "Say who can see the place.",
        "Write `, seen by owner` for a hand, or `, face down` for a pile that nobody sees.",
    ),
    (
        r"^(?:may|must) @ choose\b",
        "`may` and `must` take the name of an action.",
        "Write `choose ...` alone. If the player may decline, write `choose up to 1 ...`.",
    ),
    (
        r"\beach other @ player\b",
        "The other players are `others`.",
        "Write `each player in others`.",
    ),
    (
        r"^\w+ an? @ random\b",
        "Chance picks from a collection with `random(...)`.",
        "Write `move random(your.hand) to ...`.",
    ),
    (
        r"^(\w+) (?:all|every) @ (?:the )?(\w+?)s? (?:to|from)\b",
        "All of a kind is `each`.",
        r"Write `\1 each \2 ...`, with the kind's name.",
    ),
    (
        r"^(?:move|pay) \w+ \. (\w+) @ (\w+) (?:to|from)\b",
        r"Only a plain number can stand directly before `\2`.",
        r"Write `... of SORT`, as in `card.\1 of coin`. If only one sort fits, leave it out.",
    ),
    (
        r"^(?:move|pay|add|subtract) (?!(?:an?|the|your|all|each|top|one|two|three)\b)"
        r"([^\W\d]\w*) @ (?!of\b)(\w+) (?:to|from)\b",
        r"Only a plain number can stand directly before `\2`.",
        r"For an amount, write `\1 of \2`. A name has no spaces: `\1_\2`.",
    ),
    (
        r"^(?:pay|deal|subtract|swap) (\d+ \w+) @ and (\d+ \w+)",
        "The parts of an amount are not joined by `and`.",
        r"List them in square brackets: `[\1, \2]`.",
    ),
    (
        r"^(?:pay|move) (\d+ \w+) @ , (\d+ \w+)",
        "An amount of several sorts needs brackets.",
        r"List them in square brackets: `[\1, \2]`.",
    ),
    (
        r"(?:@ if|\bif @) .+ (?:else|otherwise)\b|. if .+ @ (?:else|otherwise)\b",
        "A value cannot hold an `if` and an `else`.",
        "Write `define some_name:`, and under it `case some_name, if CONDITION: VALUE` and "
        "`otherwise: VALUE`.",
    ),
    (
        r"\byour @ (\w+)",
        "`your` needs a dot.",
        r"Write `your.\1`.",
    ),
    (
        r"^(roll|shuffle) [\w .]+ @ and\b",
        r"`\1` takes one thing.",
        "Give each a line of its own.",
    ),
    (
        r"\b(count|sum|any|all|min|max) \( (?:\w+ \. )*\w+ @ where\b",
        "`where` needs a name for the item that it tests.",
        r"Write `\1(each x in xs where ...)`.",
    ),
    (
        r"\bcount \( (\w+) @ in (\w+)(?: (\.) (\w+))? \)",
        r"`\1 in ...` is not a collection.",
        r"For pieces write `\2\3\4.\1`. For cards write `count(each \1 in \2\3\4)`.",
    ),
    (
        r"^(?:set|remove|replace) [A-Z]\w* @ \w+ ",
        "A name has no spaces.",
        "A row called `Paper Bag Path` is `paper_bag_path`. `rulespec targets` lists every name.",
    ),
)
"""A pattern for the words of a line, with `@` where it got stuck; then the message and the fix."""

SIGNS = {
    **dict.fromkeys(("'", "\u2018", "\u2019"), 'Quote with `"`. For a possessive, use a dot.'),
    **dict.fromkeys(("{", "}"), "Braces belong in prose. A list goes in square brackets."),
    **dict.fromkeys(("&", "&&"), "Write `and`."),
    **dict.fromkeys(("|", "||"), "Write `or`."),
    "!": "Write `not`.",
    "%": "Write `mod` for a remainder, or `10% of ...` with no space before the sign.",
    ";": "Put each instruction on a line of its own.",
    "=>": "Write `>=`.",
    "=<": "Write `<=`.",
    "+=": "Write `add ... to ...`.",
    "-=": "Write `subtract ... from ...`.",
    "$": "Write the number alone.",
}


def shape_of(first_word: str, family: str) -> str:
    """A fix that shows a right line with the same first word."""
    for example in EXAMPLES.get(family, ()):
        if example.split()[0].rstrip(":") == first_word:
            return f"Such a line looks like `{example}`."
    return FAMILIES[family].advice
