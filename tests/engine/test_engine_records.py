"""Records: saving, reading, replaying and going on."""

import attrs
import pytest

from engine.building import AUCTION, SPIES, build, finished, play, positions
from rulespec.engine import records
from rulespec_compiler.diagnostics import RulesError, UsageError


def record_of(state):
    players = state.engine.rules.players
    return records.Record("gäme", ["short"], {"n": 1}, players, state.seed, "abc", state.steps())


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "game.json"
    records.save(record_of(play(play(build(AUCTION).start(seed=1), "bid", 7), "bid", 12)), path)
    return path


@pytest.mark.parametrize("chance", ["auto", "manual"])
@pytest.mark.parametrize("seed", range(4))
def test_a_saved_game_replays_exactly(tmp_path, seed, chance):
    state = finished(build(SPIES), seed, chance=chance)
    records.save(record_of(state), tmp_path / "game.json")
    record = records.read(tmp_path / "game.json")
    assert record == record_of(state)
    assert [path.name for path in tmp_path.iterdir()] == ["game.json"]
    again = records.replay(state.engine, record)
    assert (again.memory, again.decisions) == (state.memory, state.decisions)
    assert [again.log(seat) for seat in range(3)] == [state.log(seat) for seat in range(3)]


def test_a_resumed_game_goes_on_with_the_same_dice():
    for state in positions(build(AUCTION), 3):
        resumed, original = records.replay(state.engine, record_of(state)), state.copy()
        assert resumed.undo() == original.undo()
        while not original.is_over:
            assert play(resumed, "pass").memory == play(original, "pass").memory
        assert resumed.steps() == original.steps()


def test_outcomes_come_from_the_record_and_not_the_seed():
    state = finished(build(SPIES), 1)
    again = records.replay(state.engine, attrs.evolve(record_of(state), seed=99))
    assert again.memory == state.memory


def test_after_an_edit_the_first_step_that_does_not_fit_is_named(saved):
    with pytest.raises(records.ReplayError) as caught:
        records.replay(build(AUCTION.replace("not 13", "not 12")), records.read(saved))
    (found,) = caught.value.diagnostics
    assert "Step 3" in found.message and '"amount": 12' in found.span.text
    assert "not_unlucky" in found.related[0].span.text
    assert (caught.value.index, caught.value.state.decisions) == (2, 1)


@pytest.mark.parametrize(
    ("old", "new", "code", "line"),
    [
        ('"version": 1', '"version": 2', "newer-record", 2),
        ('"version": 1,', "", "bad-record", 1),
        ('"players": 2', '"players": "two"', "bad-record", 6),
        ('"seed": 1,', "", "bad-record", 1),
        ('"seed": 1,', '"seed": 1', "bad-record", 8),
        ('"player": 1', '"player": null', "bad-record", 12),
        ("  ]\n}", "", "bad-record", 13),
        ('"player": 1', '"player": 0', "record-does-not-fit", 12),
        ('"amount": 7', '"amount": [7]', "record-does-not-fit", 10),
        ('"amount": 7', '"price": 7', "record-does-not-fit", 10),
        ('"outcome": ', '"outcome": 1', "record-does-not-fit", 11),
    ],
)
def test_a_damaged_record_is_refused_at_its_line(saved, old, new, code, line):
    saved.write_text(saved.read_text("utf-8").replace(old, new, 1), "utf-8")
    with pytest.raises(RulesError) as caught:
        records.replay(build(AUCTION), records.read(saved))
    (found,) = caught.value.diagnostics
    assert (found.code, found.span.source.path, found.span.line) == (code, str(saved), line)


@pytest.mark.parametrize("data", [b"", b"\xff\xfe\x00", b"[1]", b"[" * 100_000, b"\x89PNG\r\n"])
def test_other_files_are_no_records(tmp_path, data):
    (tmp_path / "x").write_bytes(data)
    with pytest.raises(RulesError):
        records.read(tmp_path / "x")


def test_a_record_saved_by_another_editor_still_reads(saved):
    record = records.read(saved)
    saved.write_bytes(saved.read_text("utf-8").replace("\n", "\r\n").encode("utf-16"))
    assert records.read(saved) == record


def test_a_record_that_was_cut_short_by_hand_reads(saved):
    lines = saved.read_text("utf-8").splitlines(keepends=True)
    whole = records.read(saved)
    saved.write_text("".join(lines[:10] + lines[-2:]), "utf-8")
    assert records.read(saved).steps == whole.steps[:1]


def test_a_path_that_cannot_be_used_is_a_usage_error(saved):
    with pytest.raises(UsageError):
        records.read(saved.parent / "missing.json")
    with pytest.raises(UsageError):
        records.save(records.read(saved), saved.parent)
