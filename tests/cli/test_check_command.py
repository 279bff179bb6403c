import shlex

from cli.small_games import RACE, SHORT_DECK, variant


def test_a_sound_game_has_no_findings(run, write):
    ran = run("check", write(RACE), "--games", 3, "--json")
    assert ran.status == 0
    assert (ran.json["findings"], ran.json["player_counts"], ran.json["games"]) == (
        [],
        [2, 3, 4],
        9,
    )


def test_each_mistake_is_told_once_though_every_count_has_it(run, write):
    ran = run(
        "check", write(RACE.replace("your.steps", "your.stpes").replace(">= goal", ">= gaol"))
    )
    assert ran.status == 1
    assert ran.out.count("error[") == 2
    assert "Did you mean `goal`?" in ran.out
    (first, _) = run("check", "game.rules", "--json").json["findings"]
    assert (first["file"], first["line"], first["severity"]) == ("game.rules", 10, "error")


def test_a_fault_in_play_names_its_count_and_saves_a_record_that_leads_to_it(run, write):
    ran = run("check", write(SHORT_DECK))
    assert ran.status == 1
    assert ran.out.count("error[") == 1
    assert "(With 4 players.)" in ran.out
    (call,) = (line.partition("rulespec ")[2] for line in ran.out.split("\n") if "replay" in line)
    again = run(*shlex.split(call))
    assert again.status == 1
    assert "Player 3: dig." in again.out
    assert "game.rules:13:" in again.err


def test_a_broken_claim_is_found_and_replayed(run, write):
    write(RACE + 'always "Nobody overshoots": all(player.steps <= goal for each player)\n')
    (found,) = run("check", ".", "--json").json["findings"]
    assert (found["line"], found["player_counts"]) == (14, [2, 3, 4])
    assert run("replay", found["record"], "--json").json["findings"][0]["line"] == 14


def test_what_was_only_not_seen_is_a_note(run, write):
    write(
        RACE
        + 'sometimes "Far": any(player.steps is 20 for each player)\n'
        + 'sometimes "Near": any(player.steps is 2 for each player)\n'
    )
    ran = run("check", ".", "--games", 20, "--effort", 0, "--json")
    assert ran.status == 0
    assert [(one["line"], one["basis"]) for one in ran.json["findings"]] == [(14, "not seen")]
    (found,) = run("check", ".", "--games", 20, "--json").json["findings"]
    assert (found["severity"], found["basis"]) == ("warning", "proved")


def test_coverage_counts_each_rule(run, write):
    ran = run("check", write(RACE), "--players", 2, "--games", 7, "--effort", 0, "--coverage")
    assert "7  ending home (game.rules:11)" in ran.out
    assert "2 of 2 rules were used." in ran.out


def test_a_code_is_explained(run):
    assert "narrower case first" in run("explain", "warning[hidden-case]").out
    assert "empty-pile" in run("explain").out
    wrong = run("explain", "empty-pil")
    assert (wrong.status, "`empty-pile`?" in wrong.err) == (2, True)


def test_play_says_why_a_move_is_refused_and_what_the_score_is(run, write):
    ran = run("play", write(RACE), "--bots", "human", typed="why walk 3\nwhy walk 2\nscore\n")
    assert "The rule is at game.rules:9:3." in ran.out
    assert "That move is allowed." in ran.out
    assert "Player 2: steps 0." in ran.out


def test_examples_run_at_their_own_count_and_settings(run, write):
    examples = (
        'example "Three":\n  given players is 3\n  expect count(everyone) is 3 and goal is 5\n'
        'example "Near":\n  given players is 3 and goal is 1\n  expect goal is 1\n'
        'example "Wrong":\n  given players is 4\n  expect player_4.steps is 1\n'
    )
    ran = run("check", write(RACE + examples), "--set", "goal=7", "--games", 0, "--json")
    assert ran.json["examples"] == 3
    assert [(one["code"], one["line"]) for one in ran.json["findings"]] == [("example-failed", 22)]


def test_an_inherited_example_that_fails_says_how_to_remove_it(run, write):
    write(RACE + 'example "Five":\n  given players is 2\n  expect goal is 5\n')
    ran = run("check", ".", "--with", write(variant("set goal to 6"), "six.rules"), "--games", 0)
    assert ran.status == 1
    assert 'remove "Five"' in ran.out


def test_a_variants_notes_are_shown(run, write):
    write(RACE.replace("action walk:\n", "action walk:\n  > One step or two.\n"))
    write(variant("replace walk.stride:", "  choose stride in 1 to 3"), "far.rules")
    ran = run("check", "far.rules", "--games", 0, "--json")
    assert (ran.status, [one["code"] for one in ran.json["findings"]]) == (0, ["review-prose"])


def test_a_game_that_never_ends_is_a_warning(run, write):
    write(RACE.replace("add stride to your.steps", "set your.steps to stride"))
    ran = run("check", ".", "--players", 2, "--json")
    found = [(one["code"], one["line"]) for one in ran.json["findings"]]
    assert found == [("endless-game", 6), ("never-used", 11)]


def test_a_missing_base_is_a_finding(run, write):
    ran = run("check", write(variant("set goal to 1", of="nowhere")), "--json")
    assert (ran.status, ran.json["findings"][0]["code"]) == (1, "missing-base")


def test_why_takes_part_of_an_actions_name(run, write):
    rules = RACE.replace("must walk", "may move_on") + (
        "menu move_on:\n  offer walk\n  offer rest_a_while\n"
        "action rest_a_while:\n  require tired: your.steps > 2\n  subtract 1 from your.steps\n"
    )
    ran = run("play", write(rules), "--bots", "human", typed="why rest\nwhy walk\nwhy pass\n")
    assert "You must have more than 2 steps." in ran.out
    assert "You may do that now: walk." in ran.out and "You may do that now: pass." in ran.out
