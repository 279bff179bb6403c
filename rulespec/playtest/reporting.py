"""A playtest's report: its figures in, headlines, sections and JSON out."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rulespec import catalog
from rulespec.english.grammar import ordinal, singular
from rulespec.game import Game
from rulespec.playtest import intervals, usage
from rulespec.playtest.aims import MISSED, Verdict
from rulespec.playtest.document import (
    Cell,
    Dots,
    Histogram,
    Report,
    Section,
    bots_in_words,
    counted,
    sized,
)
from rulespec.playtest.figures import SERIES, Figures
from rulespec.playtest.intervals import Estimate
from rulespec.playtest.jobs import Job
from rulespec.playtest.subjects import words
from rulespec.playtest.totals import Result

PICKS = {
    "shortest": "The shortest",
    "longest": "The longest",
    "widest_margin": "The widest margin",
    "comeback": "A comeback",
    "no_winner": "No winner",
    "unfinished": "Cut off",
}
LATER_SEEDS = "Add 1 to the seed for each later game."
CAUTION = "Ranges are 95% intervals. They describe these bots, and people may play otherwise."


def report(
    game: Game,
    job: Job,
    result: Result,
    f: Figures,
    verdicts: Sequence[Verdict],
    ladder: Mapping[str, Estimate],
) -> Report:
    sections = [
        aims_section([(x.claim.name, x) for x in verdicts]),
        _wins(f),
        _skill(f, ladder),
        _course(f),
        _endings(f),
        *usage.sections(f),
        _replays(f, replay_command(game, f.setup.bots)),
    ]
    data = {
        **data_of(game, job, result, f, verdicts),
        "skill": {bot: estimate.data() for bot, estimate in ladder.items()},
        "actions": [one.data() for one in f.actions],
        "cards": [one.data() for one in f.cards],
        "spaces": [one.data() for one in f.spaces.values()],
        "stops": [{"name": name, **x.data()} for one in f.stops.values() for name, x in one],
        "notable_seeds": {name: seed for name, (_, seed) in sorted(f.totals.picks.items())},
    }
    subtitle = (
        f"{counted(f.games, 'game')} of {counted(f.players, 'player')}{settings_in_words(game)}. "
        f"Bots: {bots_in_words(f.setup.bots)}. Seed {job.seed}. {CAUTION}"
    )
    headlines = list(_headlines(f, verdicts, ladder))
    return Report(game.title, subtitle, headlines, [x for x in sections if x.rows], data)


def settings_in_words(game: Game) -> str:
    return "".join(f", {name}={value}" for name, value in game.settings.items())


def replay_command(game: Game, bots: Sequence[str]) -> str:
    """With a game's seed after it, it plays that game."""
    main, *variants = (catalog.name_of(x) or str(x) for x in (game.base.path, *game.base.variants))
    parts = ["rulespec", "play", main, "--players", str(game.players)]
    parts += [word for variant in variants for word in ("--with", variant)]
    parts += [word for name, x in game.settings.items() for word in ("--set", f"{name}={x}")]
    return shlex.join(
        [*parts, "--bots", ",".join(bots[:1] if len(set(bots)) == 1 else bots), "--seed"]
    )


def data_of(
    game: Game, job: Job, result: Result, f: Figures, verdicts: Sequence[Verdict]
) -> dict[str, Any]:
    count, moves, _ = f.totals.moments("moves")
    rates: dict[str, Any] = {
        "wins": [f.rate(wins).data() for wins in f.wins()],
        "wins_by_turn_order": [f.rate(wins).data() for wins in f.wins(by_order=True)],
        "draws": f.rate(f.draws).data(),
        "shared_wins": f.rate(f.shared).data(),
        "win_rate": f.rate(f.won).data(),
        "seat_advantage": f.seat_advantage().data(),
        "unfinished": intervals.rate(f.games - f.finished, f.games).data(),
        "endings": {name: f.rate(hits).data() for name, hits in f.endings().items()},
    }
    rates |= {name: found.data() for name in SERIES if (found := f.series(name))}
    return {
        "game": game.title,
        "players": f.players,
        "settings": {name: str(value) for name, value in game.settings.items()},
        "bots": f.setup.bots,
        "seed": job.seed,
        "games": f.games,
        "wins": f.wins(),
        "wins_by_turn_order": f.wins(by_order=True),
        "draws": f.draws,
        "losses": f.finished - f.won - f.draws,
        "endings": f.endings(),
        "unfinished": f.games - f.finished,
        "mean_moves": moves / count,
        "games_per_second": f.games / max(result.seconds, 1e-9),
        "engine": result.engine,
        "estimates": rates,
        "causes_of_loss": [{**x._asdict(), "share": x.share.data()} for x in f.losses()],
        "aims": [verdict.data() for verdict in verdicts],
        "replay": replay_command(game, f.setup.bots),
        "first_seed": job.seeds(range(1)).start,
    }


def _headlines(
    f: Figures, verdicts: Sequence[Verdict], ladder: Mapping[str, Estimate]
) -> Iterator[str]:
    yield from usage.strongest(f)
    if f.finished and f.program.cooperative:
        yield f"The players win {f.rate(f.won).text()} of their games."
    elif f.finished:
        yield _fairness(f)
    if cut := f.games - f.finished:
        yield f"{cut:,} of {counted(f.games, 'game')} were cut off. They count as no result."
    limited = f.count(lambda outcome: outcome.ending in f.subjects.limits)
    if limited * 20 > f.games:
        advice = " Try --bots greedy or mcts." if f.setup.is_random else ""
        yield (
            f"{f.rate(limited).text()} of games ran into a limit that is there only for programs, "
            f"so they say little about the real game.{advice}"
        )
    if length := _length(f):
        yield length
    if len(ladder) > 1:
        best = max(ladder, key=lambda bot: ladder[bot].low)
        if ladder[best].low > ladder["random"].high:
            yield (
                f"Skill counts: the {best} bot wins {ladder[best].text()} where a random one wins "
                f"{ladder['random'].text()}."
            )
        else:
            yield "No bot clearly beats random play, so it is luck, or there were too few games."
    yield from usage.never_taken(f)
    yield from (f"An aim is missed: {x.claim.name}." for x in verdicts if x.result == MISSED)


def _length(f: Figures) -> str | None:
    name = "rounds" if f.series("rounds") else "moves"
    length, unit = f.series(name), f.labels[name].removesuffix(" in a game").lower()
    if not length:
        return None
    unit = singular(unit) if length.text() == "1" else unit
    return f"A game lasts {length.text()} {unit} on average."


def _fairness(f: Figures) -> str:
    advantage, seats, orders = f.seat_advantage(), f.wins(), f.wins(by_order=True)
    if advantage.low <= 0:
        most = advantage.number(advantage.high)
        return f"No seat clearly wins more than the others. Any advantage is under {most}."
    if max(orders) >= max(seats) and len(set(f.setup.bots)) == 1:
        who = f"The player who goes {_ordinal(orders.index(max(orders)))}"
    else:
        seat = seats.index(max(seats))
        who, orders = f"Player {seat + 1} ({f.setup.bots[seat]})", seats
    return f"{who} wins {f.rate(max(orders)).text()}, where the average is {f.average:.1%}."


def _ordinal(index: int) -> str:
    return ordinal(index + 1)


def aims_section(verdicts: Sequence[tuple[str, Verdict]], title: str = "Aims") -> Section:
    """Each verdict comes with the label of its row."""

    def found(verdict: Verdict) -> str:
        measures = verdict.measures.items()
        parts = [f"{name} is {x.text()} in {counted(x.games, 'game')}." for name, x in measures]
        return " ".join([*parts, verdict.note]).strip()

    rows = [[label, x.result, bots_in_words(x.bots), found(x)] for label, x in verdicts]
    note = "An aim is met or missed only if that holds over the whole of each interval."
    return Section(title, ["", "Result", "Bots", "Found"], rows, note)


def _wins(f: Figures) -> Section:
    if f.program.cooperative:
        kinds = {"ending": "Ending", "require": "Not met"}
        causes = [(f"{kinds[x.kind]}: {words(x.name).lower()}", x.share) for x in f.losses()]
        rows = [sized(*pair) for pair in (("The players win", f.rate(f.won)), *causes)]
        note = "The players win or lose together. Causes of loss are shares of the lost games."
        charts = [Dots(causes, "Share of lost games")] if causes else []
        return Section("Wins and causes of loss", ["", "Share", "Games"], rows, note, charts)
    seats = zip(f.setup.bots, f.wins(), strict=True)
    rates = [(f"Player {n} ({bot})", f.rate(wins)) for n, (bot, wins) in enumerate(seats, 1)]
    if not f.has_fixed_order:
        orders = enumerate(f.wins(by_order=True))
        rates += [(f"Going {_ordinal(index)}", f.rate(wins)) for index, wins in orders]
    ties = [("Draws", f.rate(f.draws)), ("Shared wins", f.rate(f.shared))]
    rows = [sized(*pair) for pair in (*rates, *ties)]
    note = (
        "A shared win counts for each winner. Turn order runs from who decides first after setup."
    )
    chart = Dots(rates, "Games won. The line is the average.", f.average)
    return Section("Wins", ["", "Share", "Games"], rows, note, [chart])


def _skill(f: Figures, ladder: Mapping[str, Estimate]) -> Section:
    if f.program.cooperative:
        rates = [(f"All {bot}", rate) for bot, rate in ladder.items()]
    else:
        rates = [(f"One {bot} bot among random ones", rate) for bot, rate in ladder.items()]
    note = "From extra games. The wider the gap to random play, the more skill counts."
    rows = [sized(*pair) for pair in rates]
    return Section("Luck or skill", ["", "Wins", "Games"], rows, note, [Dots(rates, "Games won")])


def _course(f: Figures) -> Section:
    found = {name: estimate for name in SERIES if (estimate := f.series(name))}
    charts = [
        Histogram(f.totals.tables[f"spread of {name}"], f.labels[name])
        for name, estimate in found.items()
        if not estimate.is_rate and len(f.totals.tables[f"spread of {name}"]) > 1
    ]
    note = (
        "A move is one decision. The lead goes by the score, or by the outlook in a game without "
        "one, at the start of each turn."
    )
    rows = [sized(f.labels[name], estimate) for name, estimate in found.items()]
    return Section("Length and lead", ["", "Average", "Games"], rows, note, charts)


def _endings(f: Figures) -> Section:
    limits = {x.name for x in f.program.rules.endings if x.id in f.subjects.limits}
    rows = [
        sized(words(name) + " (a limit for programs)" * (name in limits), f.rate(hits))
        for name, hits in f.endings().items()
    ]
    rows.append(sized("Cut off", intervals.rate(f.games - f.finished, f.games)))
    return Section("Endings", ["", "Share", "Games"], rows)


def _replays(f: Figures, command: str) -> Section:
    endings = {f"endings.{name}": f"Ending: {words(name).lower()}" for name in f.endings()}
    rows: list[list[Cell]] = [
        [label, f"{command} {f.totals.picks[name][1]}"]
        for name, label in {**PICKS, **endings}.items()
        if name in f.totals.picks
    ]
    note = (
        "The same command plays any other game, with its seed from the CSV. Extra games have those "
        "seeds too, and their own --bots."
    )
    return Section("Games to replay", ["", "Command"], rows, note, brief=2)
