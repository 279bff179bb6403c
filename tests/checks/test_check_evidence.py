"""What `check` shows beside its findings: records, proofs, coverage, acceptances and pages."""

import re
from pathlib import Path

import pytest

from rulespec.checks import reference
from rulespec.checks.review import review
from rulespec.checks.scoring import Scoring
from rulespec.checks.search import walker, workshop
from rulespec.engine import PlayFault, records
from rulespec.game import Rulebase, load
from rulespec.native import assembler
from rulespec.native.code import Code
from rulespec_compiler import cache
from rulespec_compiler.diagnostics import Severity

ROOT = Path(__file__).parents[2]

DICE = """\
game "Dice":
  players 2
track die: 1 to 6
track noise: 0 to 9_999_999 = 0
track player.points: 0 to 30 = 0
play:
  take turns, at most 60 times:
    must act
menu act:
  offer throw
  offer doodle
action throw:
  roll die
  add die to your.points
action doodle:
  choose scribble in 1 to 2
  add scribble to noise
winner:
  highest player.points
  ruling "A tie is shared."
"""

DRAFTS = {
    "short-track": (3, "out-of-range"),
    "toy-advice": (2, "false-claim"),
    "parks-free-a-disc": (2, "self-locked"),
    "free-moves": (2, "endless-turn"),
    "real-bills": (6, "not-enough"),
    "no-round-limit": (2, "endless-game"),
}


def written(folder, text, name="game.rules"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def faults(result):
    return [one for one in result.findings if one.diagnostic.severity is not Severity.NOTE]


def replayed(finding):
    game, shown = finding.evidence
    record = records.Record("", [], {}, game.players, 0, "", shown.steps)
    return records.replay(game.engine, record, checking=True)


@pytest.mark.parametrize("engine", ["native", "interpreter"])
def test_a_record_leads_to_its_fault(engine, tmp_path):
    (finding,) = review(Rulebase(written(tmp_path, DICE)), engine=engine, effort=0.1).findings
    assert finding.basis == "found"
    with pytest.raises(PlayFault) as fault:
        replayed(finding)
    assert fault.value.diagnostics[0].message == finding.diagnostic.message


def test_a_record_is_shortened(tmp_path):
    """Passing 30 takes six throws by one player at least, and a random game about 45 moves."""
    (finding,) = review(Rulebase(written(tmp_path, DICE)), games=1, seed=2, effort=0).findings
    assert finding.evidence[1].moves <= 21
    assert "throw" in finding.evidence[1].story


def test_a_seed_repeats_its_search(tmp_path):
    base = Rulebase(written(tmp_path, DICE.replace("0 to 30", "0 to 180")))
    runs = [review(base, seed=seed, effort=0.05) for seed in (3, 3, 4)]
    counts = [[use.count for use in run.coverage] for run in runs]
    assert counts[0] == counts[1] != counts[2]


def test_faster_code_in_the_middle_of_a_search_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "home", lambda: tmp_path)
    base, tiers = Rulebase(written(tmp_path, DICE.replace("0 to 30", "0 to 180"))), []
    take_over, make = Code.take_over, workshop.Order.make

    def make_at_once(order, tier):
        make(order, tier)
        order._helper.submit(int).result()

    monkeypatch.setattr(workshop.Order, "make", make_at_once)
    monkeypatch.setattr(Code, "take_over", lambda *x: tiers.append(x[0].tier) or take_over(*x))
    monkeypatch.setattr(walker, "LEAST_TIMED", 0)
    counts = []
    for share in (0, 1e9):
        monkeypatch.setattr(workshop, "FAIR_SAVING", share)
        counts.append([use.count for use in review(base, effort=0.05).coverage])
    assert tiers == [assembler.FAIR]
    assert counts[0] == counts[1]


def test_steering_finds_what_as_many_random_moves_do_not(tmp_path):
    base = Rulebase(written(tmp_path, DICE.replace("0 to 30", "0 to 130")))
    steered = review(base, effort=0.2)
    assert [one.diagnostic.code for one in steered.findings] == ["out-of-range"]
    assert not review(base, games=steered.moves // 60, effort=0).findings


@pytest.mark.parametrize(("engine", "long"), [("native", 1500), ("interpreter", 400)])
def test_rules_with_long_loops_get_fewer_games(engine, long, tmp_path):
    def games(size):
        terms = f"sum((a * b + noise) mod 2 for each b in (1 to {size}))"
        line = f"set noise to sum({terms} for each a in (1 to {size}))\n  add die"
        text = DICE.replace("add die", line).replace("60 times", "4 times")
        (tmp_path / "game.rules").write_text(text, "utf-8")
        return review(Rulebase(tmp_path), engine=engine, effort=0.004).games

    assert games(2) > 5 * games(long) > 0


def test_a_small_game_is_searched_completely_through_its_chance():
    (proof,) = review(Rulebase("kuhn-poker"), effort=0.05).proved
    assert "all 58 positions" in proof


def test_a_complete_search_gives_the_shortest_record(tmp_path):
    text = 'variant "Meek" of "kuhn-poker":\n  > Nobody sweeps the table.\n'
    text += 'always "No sweep": all(player.chips < 4 for each player)\n'
    (finding,) = review(Rulebase(written(tmp_path, text)), games=1).findings
    assert finding.evidence[1].moves == 2
    with pytest.raises(PlayFault):
        replayed(finding)


def test_the_interpreter_blames_the_loop_that_is_still_going(tmp_path):
    text = DICE.replace("  take turns, at most 60 times:\n    must act", "  do warm_up\n  do idle")
    text += "phase warm_up:\n  repeat, until noise > 3:\n    ask player_1 to doodle\n"
    text += "phase idle:\n  repeat, until noise is 1:\n    ask player_2 to choose mood in 1 to 2\n"
    result = review(Rulebase(written(tmp_path, text)), games=1, engine="interpreter", static=False)
    (found,) = (one.diagnostic for one in faults(result))
    assert (found.code, found.span.text) == ("endless-game", "repeat, until noise is 1:")


def test_a_circle_is_told_by_its_moves(tmp_path):
    text = DICE.replace(", at most 60 times", "").replace("add scribble to noise", "do nothing")
    result = review(Rulebase(written(tmp_path, text)), effort=0.05, static=False)
    (found,) = (one for one in result.findings if one.diagnostic.code == "endless-game")
    length = int(re.search(r"repeat (\d+) moves", found.diagnostic.message)[1])
    assert found.evidence[1].story.count(": doodle") == min(length, 8)


def test_a_variant_adds_and_removes_acceptances(tmp_path):
    accept = 'accept unused-name "spare", because "It is for later."\n'
    game = written(tmp_path, DICE + "define spare = 1\n" + accept)
    result = review(Rulebase(game), games=0)
    assert ([one.reason for one in result.accepted], result.findings) == (["It is for later."], [])
    strict = written(tmp_path, 'variant "A" of "game.rules":\n  remove "It is for"\n', "a.rules")
    assert review(Rulebase(strict), games=0).findings[0].diagnostic.code == "unused-name"
    lax = written(tmp_path, f'variant "B" of "a.rules":\n  > Lax.\n{accept}', "b.rules")
    assert not review(Rulebase(lax), games=0).findings


def test_an_acceptance_is_not_printed(tmp_path):
    from rulespec.book import print_game

    text = DICE + 'accept open-tie "winner", because "Nobody minds."\n'
    page = print_game(load(written(tmp_path, text)), "rules", "md", "A4").data.decode()
    assert "A tie is shared." in page
    assert "Nobody minds" not in page


def test_a_score_is_told_term_by_term():
    game = load("cathood")
    assert Scoring(game.rules).lines(game.start(seed=1), only_sums=True)[0] == (
        "Player 1: affection \N{MINUS SIGN}3 = 0 (buildings) + 0 (parks) "
        "\N{MINUS SIGN} 3 (toys) + 0 (cubes) "
        "+ 0 (reserved cards)."
    )


def test_a_score_keeps_hidden_cards_hidden():
    game = load("cat-between-us")
    assert Scoring(game.rules).lines(game.start(seed=1)) == [
        "Player 1: wins 0.",
        "Player 2: wins 0.",
    ]


@pytest.mark.parametrize("name", DRAFTS)
def test_the_manuals_first_drafts_show_their_faults(name):
    players, code = DRAFTS[name]
    base = Rulebase(ROOT / "docs" / "first-drafts" / f"{name}.rules")
    games = 0 if code in ("false-claim", "self-locked") else None
    result = review(base, players, games=games, effort=0.15, examples=False)
    assert {one.diagnostic.code for one in faults(result)} == {code}
    assert f"first-drafts/{name}.rules" in (ROOT / "docs" / "checks.md").read_text("utf-8")


def test_the_list_of_codes_is_up_to_date():
    """To renew it: rulespec explain --markdown > docs/codes.md"""
    assert (ROOT / "docs" / "codes.md").read_text(encoding="utf-8") == reference.manual()


def test_every_code_in_the_source_has_a_page():
    raising = r'\b(?:error|fault|Fault|Diagnostic|fail|report|warn)\(\s*"([a-z]+(?:-[a-z]+)*)",'
    paths = (path for folder in ("compiler", "rulespec") for path in (ROOT / folder).rglob("*.py"))
    used = {code for path in paths for code in re.findall(raising, path.read_text("utf-8"))}
    assert len(used) > 50
    assert used - reference.codes().keys() == set()


@pytest.mark.slow
def test_every_planted_fault_compiles():
    planted = sorted((ROOT / "benchmarks" / "faults").glob("*/*.rules"))
    assert len(planted) == 60
    for path in planted:
        assert "# Witness: " in path.read_text(encoding="utf-8")
        Rulebase(path).game()


@pytest.mark.slow
def test_the_search_builds_a_pet_spa_and_wins_cat_therapy():
    for game, name in (("cat-opoly", "build_a_pet_spa"), ("cat-therapy", "win")):
        uses = review(Rulebase(game), effort=2, examples=False).coverage
        assert next(use.count for use in uses if use.name == name)


def test_a_score_is_told_in_words_and_says_what_it_leaves_out(tmp_path):
    parts = (
        "card Gem: ruby, opal\nplace player.hand: Gem, seen by owner\n"
        "piece Good: 5 wood, 5 gold\nplace player.supply: Good\n"
    )
    winner = "highest count(each ruby in player.hand)\n  then highest player.supply.gold"
    game = load(written(tmp_path, DICE.replace("highest player.points", winner) + parts))
    line = Scoring(game.rules).lines(game.start(seed=1))[0]
    assert line.endswith("not known (hidden cards); the amount of gold in their supply is 0.")
