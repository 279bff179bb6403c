"""A target goes in (a path, or quoted words), and the branches that it can mean come out.

A variant is read against the game that its author saw: what another variant adds never makes a
target ambiguous or draws it elsewhere, and what another variant removed is still found.
"""

from __future__ import annotations

import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import attrs

from rulespec_compiler.diagnostics import Diagnostic, Related, RulesError, Span, error, nearest
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.words import split
from rulespec_compiler.variants.naming import Level, Weight, levels, plain, title_of, words_of
from rulespec_compiler.variants.tree import Branch, Layer

_MOST_SPELLINGS = 20
_MOST_SCOPES = 4


@attrs.frozen
class Aim:
    """A target as a change spells it. `parts` is empty when it is quoted."""

    parts: tuple[str, ...]
    words: str
    span: Span

    def __str__(self) -> str:
        return ".".join(self.parts) or f'"{self.words}"'


def aim_of(target: n.Node) -> Aim | None:
    match target:
        case n.Text(value=words):
            return Aim((), words, target.span)
        case n.Path(parts=parts):
            return Aim(tuple(part.text for part in parts), "", target.span)
        case n.Name(text=text):
            return Aim((text,), "", target.span)
        case n.Member(subject=subject, name=name) if (start := aim_of(subject)) and start.parts:
            return Aim((*start.parts, name.text), "", target.span)
        case _:
            return None


class Finder:
    """An index of what is under `root`, good until the tree next changes."""

    def __init__(self, root: Branch, layer: Layer | None) -> None:
        """With no `layer`, targets are read against the game as it now stands."""
        self.layer = layer
        self.trails: dict[Branch, tuple[Level, ...]] = {}
        self.named: dict[str, list[Branch]] = defaultdict(list)
        self._index(root, (), hidden=False)

    def _index(self, parent: Branch, above: tuple[Level, ...], hidden: bool) -> None:
        for branch in parent.children:
            if isinstance(branch.line, n.Needs | n.Broken | n.CellChange | n.RowRemoval):
                continue
            own = () if hidden else levels(branch.line)
            self.trails[branch] = above + own
            for name in own[-1].names if own else ():
                self.named[name].append(branch)
            if branch.group:
                own = tuple(Level(level.names, Weight.OPTIONAL) for level in own)
            # An example's `do nuzzle` must not make `nuzzle` ambiguous.
            self._index(branch, above + own, hidden or isinstance(branch.line, n.Example))

    @functools.cached_property
    def worded(self) -> dict[str, list[Branch]]:
        worded = defaultdict(list)
        for branch in self.trails:
            if not (isinstance(branch.line, n.Step) and branch.line.name is None):
                worded[_spaced(words_of(branch))].append(branch)
        return worded

    def find(self, aim: Aim) -> list[Branch]:
        """The best matches: none, the one that is meant, or several if it is ambiguous."""
        return self.by_path(aim.parts) if aim.parts else self.by_words(plain(aim.words))

    def is_exact(self, aim: Aim, branch: Branch) -> bool:
        """Whether the target names every level, so that it cannot mean a card instead."""
        return not aim.parts or _cost(aim.parts, self.trails[branch]) == Weight.OPTIONAL

    def by_path(self, parts: Sequence[str]) -> list[Branch]:
        scored = []
        for branch in self.named.get(parts[-1], ()):
            trail = self.trails[branch]
            cost = _cost(parts, trail)
            if cost is not None:
                alias = trail[-1].names[0] != parts[-1]
                scored.append((branch, (cost, -trail[-1].weight, alias)))
        return self._best(scored)

    def by_words(self, words: str) -> list[Branch]:
        if found := self._quoted(words):
            return found
        if counted := re.fullmatch(r"(.*) \(([1-9]\d{0,3})\)", words):
            index = int(counted[2])
            return self._quoted(counted[1])[index - 1 : index]
        return []

    def _quoted(self, words: str) -> list[Branch]:
        readings: list[tuple[list[Branch] | None, str]] = [(None, words)]
        for colon in itertools.islice(re.finditer(": ", words), _MOST_SCOPES):
            scope, rest = words[: colon.start()], words[colon.end() :]
            readings.append((self.by_path(scope.split(".")) or self._quoted(scope), rest))
        for whole in (True, False):
            for scopes, text in readings:
                found = self.worded.get(_spaced(text), []) if whole else self._starting(text)
                if scopes is not None:
                    found = [one for one in found if set(scopes) & set(one.lineage()) - {one}]
                if found:
                    return self._best((one, (in_example(one),)) for one in found)
        return []

    def _starting(self, text: str) -> list[Branch]:
        """A paragraph or a ruling may be quoted by its first words, and failing that a title."""
        text = _spaced(text)
        found = [
            branch
            for words, branches in self.worded.items()
            if text and words.startswith(text)
            for branch in branches
        ]
        notes = [one for one in found if isinstance(one.line, n.Prose | n.Ruling | n.Accept)]
        return notes or [one for one in found if isinstance(one.line, n.Claim | n.Example)]

    def _best(self, scored: Iterable[tuple[Branch, tuple[int, ...]]]) -> list[Branch]:
        ranks: dict[Branch, tuple[int, ...]] = {}
        for branch, score in scored:
            while branch.echo:
                branch = branch.echo
            rank = (self._distance(branch), *score)
            ranks[branch] = min(rank, ranks.get(branch, rank))
        best = min(ranks.values(), default=None)
        return [branch for branch, rank in ranks.items() if rank == best]

    def _distance(self, branch: Branch) -> int:
        """0 for what the author saw, 1 for what other variants added, 2 for what is gone."""
        removal = branch.removal()
        if self.layer is None:
            return 2 if removal else 0
        if not self.layer.knows(branch.layer):
            return 2 if removal else 1
        return 2 if removal and self.layer.knows(removal.layer) else 0

    def path_of(self, branch: Branch) -> str:
        """A target that means this branch and no other."""
        if path := self._name_path(branch):
            return path
        words = words_of(branch)
        if not title_of(branch.line):
            outer = itertools.islice(branch.lineage(), 1, None)
            scopes = (self._name_path(one) for one in outer if one in self.trails and not one.group)
            if scope := next(filter(None, scopes), None):
                words = f"{scope}: {words}"
        found = self._quoted(words)
        if len(found) > 1 and branch in found:
            words = f"{words} ({found.index(branch) + 1})"
        return f'"{words}"'

    def _name_path(self, branch: Branch) -> str | None:
        trail = self.trails[branch]
        if not levels(branch.line) or not trail:
            return None
        for least in (Weight.DECLARED, Weight.BORROWED, Weight.OPTIONAL):
            above = [level.names[0] for level in trail[:-1] if level.weight >= least]
            parts = [*above, trail[-1].names[0]]
            if self.by_path(parts) == [branch]:
                return ".".join(parts)
        return None

    def one(self, aim: Aim, also: Iterable[str] = ()) -> Branch:
        """The branch that is meant. `also` are further names to offer for a misspelt one."""
        found = self.find(aim)
        if len(found) == 1:
            return found[0]
        if not found:
            raise self.unknown(aim, also)
        paths = [self.path_of(branch) for branch in found]
        raise RulesError(
            Diagnostic(
                "ambiguous-target",
                aim.span,
                f"`{aim}` could mean {len(found)} things in this game.",
                "Write the one you mean: " + " or ".join(f"`{path}`" for path in paths) + ".",
                related=tuple(
                    Related(branch.line.span, f"`{path}`")
                    for branch, path in zip(found, paths, strict=True)
                ),
            )
        )

    def unknown(self, aim: Aim, also: Iterable[str] = ()) -> RulesError:
        guess = self._nearest_path(aim.parts, also) if aim.parts else self._nearest_words(aim)
        fix = f"Did you mean `{guess}`?" if guess else self._contents(aim)
        return error("unknown-target", aim.span, f"The game has no `{aim}` to change.", fix)

    def _live(self) -> list[Branch]:
        return [one for one in self.trails if not one.echo and not one.removal()]

    def _nearest_words(self, aim: Aim) -> str | None:
        branches = {words_of(branch): branch for branch in self._live()}
        words = nearest(aim.words, branches) or nearest(aim.words.partition(": ")[2], branches)
        branch = branches.get(words or aim.words.partition(": ")[2])
        return self.path_of(branch) if branch else None

    def _nearest_path(self, parts: tuple[str, ...], also: Iterable[str]) -> str | None:
        paths = set(also)
        for branch in self._live():
            if levels(branch.line) and not in_example(branch):
                *above, last = (level.names[0] for level in self.trails[branch])
                starts = itertools.combinations(above, len(parts) - 1)
                for start in itertools.islice(starts, _MOST_SPELLINGS):
                    paths.add(".".join((*start, last)))
        # A long shared start would make any two paths look alike.
        for index, part in enumerate(parts):
            others = parts[:index] + parts[index + 1 :]
            split = (tuple(path.split(".")) for path in paths if path.count(".") == len(others))
            fitting = [one[index] for one in split if one[:index] + one[index + 1 :] == others]
            if word := nearest(part, fitting):
                return ".".join((*parts[:index], word, *parts[index + 1 :]))
        elsewhere = [one for one in self.by_path(parts[-1:]) if not one.removal()]
        if len(elsewhere) == 1:
            return self.path_of(elsewhere[0])
        return (
            None if len(parts) > 1 and self.by_path(parts[:-1]) else nearest(".".join(parts), paths)
        )

    def _contents(self, aim: Aim) -> str:
        outer = self.by_path(aim.parts[:-1]) if len(aim.parts) > 1 else []
        inside = [
            f"`{self.path_of(branch)}`"
            for branch in self._live()
            if levels(branch.line) and branch.parent and set(outer) & set(branch.parent.lineage())
        ]
        if inside:
            return f"`{'.'.join(aim.parts[:-1])}` holds {', '.join(inside[:12])}."
        return "Run `rulespec targets` on the game to see all that a variant can change."


def _spaced(text: str) -> str:
    """One spelling of spaces and signs, so that formatting a game never breaks its variants."""
    return " ".join(word.text for word in split(text, 1))


def in_example(branch: Branch) -> bool:
    return any(isinstance(one.line, n.Example) for one in branch.lineage() if one is not branch)


def _cost(parts: Sequence[str], trail: tuple[Level, ...]) -> int | None:
    """The weight of the heaviest level that the path has to skip, or None if it does not fit."""
    # The least cost of going past the levels so far, for each number of parts that they matched.
    costs = {0: 0}
    for level in trail[:-1]:
        skipping = {done: max(cost, level.weight) for done, cost in costs.items()}
        for done, cost in costs.items():
            if done < len(parts) - 1 and parts[done] in level.names:
                skipping[done + 1] = min(cost, skipping.get(done + 1, cost))
        costs = skipping
    return costs.get(len(parts) - 1)
