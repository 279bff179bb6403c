"""The search on native code: random games first, then walks steered toward what is still unseen.

Every position at which a rule ran for the first time, a gauge took a new value or a card reached a
new place is kept, and so are those with the highest and lowest value of each gauge at each time.
A walk starts from one of them with fresh dice and its own taste for each action. Some look one
move ahead, to drive a gauge further.
"""

from __future__ import annotations

from collections.abc import Callable

from rulespec.checks.search import complete, shortening
from rulespec.checks.search.walker import Start, Walker
from rulespec.native import exploring as x
from rulespec.native.code import Buffer

RANDOM_SHARE = 0.25
"""Of the work, unless a number of games is asked for."""
WHOLE_GAME_SHARE = 0.2
MOST_RANDOM_GAMES = 1_000
WATCHED_GAMES = 200
AFTER_COMPLETE = 0.03
"""Of the work, once every position has been seen. What is left to find is a way round a circle."""
LENGTHS = (4, 12, 40, 150)
"""Of a walk from a kept position, in strides."""
PATIENCE = 4
"""The search stops once it has gone on for so many times the work after which nothing was new."""
LEAST_WORK = 150_000
REVIEW_EVERY = 100_000
MOST_WORDS_KEPT = 16_000_000

Progress = Callable[[float], None]


class Archive:
    def __init__(self, walker: Walker) -> None:
        self.walker, self.luck = walker, walker.luck
        self.gauges = len(walker.searched.probed.gauges)
        self.firsts: list[Start] = []
        self.records: dict[int, dict[int, Start]] = {}
        """For each gauge and side, the best position at each time."""
        self.latest = 0
        # Random play seldom gets far in a game that is played against the box.
        self._off_the_first = 0.6 if walker.searched.engine.program.cooperative else 0.8
        self._most = MOST_WORDS_KEPT // walker.code.size
        # Later times are not kept in a game whose positions are very large.
        self._times = max(1, self._most // max(1, 2 * self.gauges))

    def keep(self, start: Start, cells: Buffer) -> None:
        is_first, self.latest = False, self.walker.work
        for cell in cells:
            side, time = divmod(cell, x.BUCKETS)
            if not (0 <= side < 4 * self.gauges and side % 4 >= 2):
                is_first = True
            elif time < self._times:
                self.records.setdefault(side, {})[time] = start
        if is_first and len(self.firsts) < self._most:
            self.firsts.append(start)
        self.walker.work += len(cells) // 2

    def pick(self) -> tuple[Start, int]:
        """A position, and the gauge to climb from there, if any."""
        luck, goals = self.luck, self.walker.searched.probed.goals
        climb, odds = 0, luck.random()
        if not self.records or odds < 0.3:
            # The later a position was found, the harder it was to reach.
            count = len(self.firsts)
            rivals = [self.firsts[int(count * luck.random() ** 0.5)] for _ in range(3)]
        else:
            # The first gauge is the game's own measure of good play, if it has one.
            gauge = (
                0
                if odds > self._off_the_first
                else luck.randrange(goals if goals and odds > 0.5 else self.gauges)
            )
            is_down = luck.random() < (0.3 if gauge else 0.1)
            best = list((self.records.get(4 * gauge + 2 + is_down) or self._any()).values())
            rivals = [best[int(len(best) * luck.random() ** 0.7)] for _ in range(2 if gauge else 5)]
            climb = luck.choice((0, 1, (gauge + 1) * (-1 if is_down else 1)))
        start = min(rivals, key=lambda one: one.tries)
        start.tries += 1
        return start, climb

    def _any(self) -> dict[int, Start]:
        return next(iter(self.records.values()))


def search(walker: Walker, games: int | None, work: int, progress: Progress) -> bool:
    """With no `work`, it plays only the random games. False if native code cannot play them."""
    searched, archive = walker.searched, Archive(walker)
    walker.keep = archive.keep if work else None
    _random_games(walker, games, work, progress)
    # What native code cannot play through is a fault that the interpreter has found.
    is_blocked = any(fault for _, fault in searched.judged.values())
    if 2 * walker.declined > searched.games and not is_blocked:
        return False
    if work and not is_blocked:
        walker.keep = archive.keep
        # A few games on request mean a quick look.
        work = min(work, 3 * walker.work) if games else work - walker.work
        complete.search(walker)
        work = int(work * AFTER_COMPLETE) if searched.positions else work
        _steer(walker, archive, work, progress)
    shortening.shorten(walker)
    walker.finish()
    return True


def _random_games(walker: Walker, games: int | None, work: int, progress: Progress) -> None:
    searched, tallies = walker.searched, walker.native.tallies
    limits = {
        claim: tallies.claims[claim]
        for claim, marks in searched.probed.marks.items()
        if marks[0].sort == "limit" and claim in tallies.claims
    }
    while searched.games < (games or MOST_RANDOM_GAMES) and not searched.is_overworked:
        if not games and searched.games and walker.work > work * RANDOM_SHARE:
            return
        before = walker.totals
        walker.whole_game(x.UNIFORM)
        searched.games += 1
        if limits:
            walker.gather()
            searched.hits.update(
                one for one, at in limits.items() if walker.totals[at] > before[at]
            )
            walker.work += len(before) // 10
        walker.stride = min(1 + searched.moves // searched.games // 100, 24)
        if searched.games == WATCHED_GAMES:
            walker.keep = None
        if games and searched.games.bit_count() == 1:
            walker.gather()
        walker.hasten(walker.work * (games / searched.games - 1) if games else work - walker.work)
        progress(searched.games / games if games else walker.work / max(work, 1))


def _steer(walker: Walker, archive: Archive, work: int, progress: Progress) -> None:
    searched, luck, first = walker.searched, walker.luck, walker.work
    review, on_whole_games = first, 0
    while (done := walker.work - first) < work and not searched.is_overworked:
        if walker.work > max(LEAST_WORK + first, PATIENCE * archive.latest):
            return
        if walker.work >= review:
            review = walker.work + REVIEW_EVERY
            walker.gather()
            walker.weigh_options()
            walker.hasten(work - done)
            progress(RANDOM_SHARE + (1 - RANDOM_SHARE) * done / work)
        policy = luck.getrandbits(62) + 2
        if not archive.firsts or on_whole_games <= done * WHOLE_GAME_SHARE:
            before = walker.work
            walker.whole_game(policy if searched.walks else x.PASSIVE)
            on_whole_games += walker.work - before
        else:
            (start, climb), odds = archive.pick(), luck.random()
            if odds < 0.5 and start.policy != x.PASSIVE:
                policy = start.policy if odds < 0.4 else x.UNIFORM
            walker.walk(
                start, policy, luck.choice(LENGTHS[: 3 if climb else 4]) * walker.stride, climb
            )
            walker.work += 8
        searched.walks += 1
