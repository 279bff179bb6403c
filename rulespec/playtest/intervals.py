"""Estimates with 95% intervals, and tests of a difference: whole-number sums in, floats out."""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import attrs

ALPHA = 0.05


@attrs.frozen
class Estimate:
    """`games` is its sample size. With none, the value is NaN. A change is shown with its sign."""

    value: float
    low: float
    high: float
    games: int
    is_rate: bool
    is_change: bool = False

    def data(self) -> dict[str, Any]:
        numbers = {"value": self.value, "low": self.low, "high": self.high}
        known = {name: x if math.isfinite(x) else None for name, x in numbers.items()}
        return {**known, "games": self.games}

    def number(self, value: float) -> str:
        """With as many decimals as the interval can bear."""
        if not math.isfinite(value):
            return "?"
        width = (self.high - self.low) * (100 if self.is_rate else 1)
        digits = 3 if width < 0.05 else 2 if width < 0.5 else 1 if width < 20 else 0
        is_exact = value in (0, 1) if self.is_rate else not width and value == int(value)
        digits, sign = 0 if is_exact else digits, "+" if self.is_change and value else ""
        return f"{value:{sign}.{digits}%}" if self.is_rate else f"{value:{sign},.{digits}f}"

    def text(self) -> str:
        if not self.games:
            return "no games"
        value, low, high = map(self.number, (self.value, self.low, self.high))
        return value if self.low == self.high else f"{value} ({low} to {high})"


def wilson(share: float, games: int, alpha: float = ALPHA, worth: float | None = None) -> Estimate:
    """`worth` is how many independent tries the games amount to, if it is not one each."""
    size = worth or games
    z = NormalDist().inv_cdf(1 - alpha / 2)
    middle = share + z * z / (2 * size)
    half = z * math.sqrt(share * (1 - share) / size + (z / (2 * size)) ** 2)
    low, high = ((middle + side) / (1 + z * z / size) for side in (-half, half))
    return Estimate(share, low if share > 0 else 0.0, high if share < 1 else 1.0, games, True)


def rate(hits: int, games: int, alpha: float = ALPHA) -> Estimate:
    if not games:
        return Estimate(math.nan, 0.0, 1.0, 0, True)
    return wilson(hits / games, games, alpha)


def ratio(
    hits: tuple[int, int], tries: tuple[int, int], products: int, games: int, alpha: float = ALPHA
) -> Estimate:
    """A rate with several tries a game, from sums and sums of squares over the games.

    Tries in one game are not independent, so the interval is for as many as they are worth.
    """
    if not games:
        return rate(0, 0)
    (x, xx), (n, nn) = hits, tries
    scatter = xx * n * n - 2 * x * n * products + x * x * nn
    if x in (0, n) or games == 1:
        return wilson(x / n, games, alpha)
    worth = x * (n - x) * n * n * (games - 1) / (scatter * games) if scatter else n
    # With few games the scatter is itself a guess, so it is trusted only as they grow in number.
    trust = games / (games + 10)
    return wilson(x / n, games, alpha, 1 / (trust / min(worth, n) + (1 - trust) / games))


def _error(count: int, total: int, squares: int) -> float:
    """The standard error of a mean."""
    return math.sqrt((count * squares - total * total) / (count - 1)) / count


def mean(count: int, total: int, squares: int, alpha: float = ALPHA) -> Estimate:
    """Student's interval."""
    from scipy.special import stdtrit

    if count < 2:
        return Estimate(total if count else math.nan, -math.inf, math.inf, count, False)
    half = float(stdtrit(count - 1, 1 - alpha / 2)) * _error(count, total, squares)
    return Estimate(total / count, total / count - half, total / count + half, count, False)


def shift(count: int, total: int, squares: int, scale: int = 1, alpha: float = ALPHA) -> Estimate:
    """The mean of numbers from -scale to scale, as a difference of rates.

    Half a game is added at each end, so that a few like games do not give an interval of no width.
    """
    if not count:
        return Estimate(math.nan, -1.0, 1.0, 0, True)
    size = count + 2
    middle, square = total / scale / size, (squares / scale**2 + 1) / size
    half = NormalDist().inv_cdf(1 - alpha / 2) * math.sqrt((square - middle * middle) / size)
    value = total / scale / count
    low, high = min(value, max(middle - half, -1.0)), max(value, min(middle + half, 1.0))
    return Estimate(value, low, high, count, True)


def paired_p(count: int, total: int, squares: int, is_rate: bool) -> float:
    """Two-sided, from the moments of the changes. For a rate it is McNemar's exact test."""
    from scipy.special import betainc, stdtr

    if not total or count < 2:
        return 1.0
    if is_rate or squares == total * total / count:
        # Changes that are all alike have no scatter to go by, so only their signs count.
        changed = squares if is_rate else count
        fewer = (changed - abs(total)) // 2 if is_rate else 0
        return min(1.0, 2 * float(betainc(changed - fewer, fewer + 1, 0.5)))
    return 2 * float(stdtr(count - 1, -abs(total / count) / _error(count, total, squares)))


def unpaired(before: tuple[int, int, int], after: tuple[int, int, int]) -> tuple[Estimate, float]:
    """The change in a mean, and its p-value. Paired seeds only make it more cautious."""
    from scipy.special import stdtr, stdtrit

    games = min(before[0], after[0])
    if games < 2:
        return Estimate(math.nan, -math.inf, math.inf, 0, False), 1.0
    change = after[1] / after[0] - before[1] / before[0]
    error = math.hypot(_error(*before), _error(*after))
    half = float(stdtrit(games - 1, 1 - ALPHA / 2)) * error
    alike = 0.5 ** (games - 1) if change else 1.0
    p = 2 * float(stdtr(games - 1, -abs(change) / error)) if error else alike
    return Estimate(change, change - half, change + half, games, False), p


def holm(ps: Sequence[float]) -> list[float]:
    """Adjusted, so that the chance of any false find among those under ALPHA is at most ALPHA."""
    adjusted, floor = [1.0] * len(ps), 0.0
    for rank, at in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        adjusted[at] = floor = max(floor, min(1.0, (len(ps) - rank) * ps[at]))
    return adjusted
