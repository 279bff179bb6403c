"""Any game as an OpenSpiel game: a `Game` or parameters in, a `pyspiel.Game` out.

Importing this registers the name `rulespec`. Chance is explicit, with its true odds. A game's
parameters are enough to load it again, and a state's history to rebuild it, so both can be pickled.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from rulespec.adapters import needing

with needing("openspiel"):
    import numpy as np
    import pyspiel

from rulespec import catalog
from rulespec.adapters import numbering
from rulespec.adapters.observation import Observation
from rulespec.adapters.position import Position
from rulespec.adapters.rewards import MOST_STEPS, Rewards, checked_limit
from rulespec.game import Game, load
from rulespec_compiler.diagnostics import UsageError
from rulespec_compiler.tables import file_of

_PARAMETERS: dict[str, Any] = {
    "game": "tic-tac-toe",
    "players": 0,
    "variants": "",
    "settings": "",
    "engine": "",
    "reward": "",
    "max_steps": MOST_STEPS,
}
_MOST_PLAYERS = 64
_MOST_KEPT = 8
_loaded: dict[tuple[object, ...], tuple[Game, list[int | None]]] = {}


def game(rules: Game, /, reward: str | None = None, max_steps: int = MOST_STEPS) -> SpielGame:
    """A game that has not ended after `max_steps` actions and chance outcomes is worth 0."""

    def text(value: object) -> str:
        # OpenSpiel's own notation has no way to escape a comma, a bracket or an equals sign.
        return quote(str(value), safe="/")

    base = rules.base
    files = [text(catalog.name_of(file) or file.resolve()) for file in (base.path, *base.variants)]
    settings = (f"{text(name)}:{text(json.dumps(value))}" for name, value in rules.settings.items())
    given = {
        "game": files[0],
        "players": rules.players,
        "variants": ";".join(files[1:]),
        "settings": ";".join(settings),
        "engine": rules.engine_name,
        "reward": reward or "",
        "max_steps": max_steps,
    }
    _remember(given, rules)
    return SpielGame(given, rules)


def _key(given: Mapping[str, Any]) -> tuple[object, ...]:
    return os.getcwd(), *(
        given[name] for name in ("game", "players", "variants", "settings", "engine")
    )


def _stamps(rules: Game) -> list[int | None]:
    files = (file_of(Path(source.path)) for source in rules.sources)
    return [file.stat().st_mtime_ns if file.exists() else None for file in files]


def _remember(given: Mapping[str, Any], rules: Game) -> Game:
    _loaded[_key(given)] = rules, _stamps(rules)
    if len(_loaded) > _MOST_KEPT:
        del _loaded[next(iter(_loaded))]
    return rules


def _load(given: Mapping[str, Any]) -> Game:
    """OpenSpiel loads a game again for each state that it unpickles, so recent ones are kept."""
    rules, stamps = _loaded.get(_key(given), (None, None))
    if rules and stamps == _stamps(rules):
        return rules
    settings: dict[str, object] = {}
    for pair in filter(None, given["settings"].split(";")):
        name, _, value = map(unquote, pair.partition(":"))
        try:
            settings[name] = json.loads(value)
        except ValueError:
            settings[name] = value
    variants = map(unquote, filter(None, given["variants"].split(";")))
    players, engine = given["players"] or None, given["engine"] or None
    return _remember(given, load(unquote(given["game"]), players, variants, settings, engine))


def _game_type(title: str, players: range, utility: str, chance: bool, secrets: bool) -> Any:
    kinds = pyspiel.GameType
    return kinds(
        short_name="rulespec",
        long_name=title,
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=getattr(kinds.ChanceMode, "EXPLICIT_STOCHASTIC" if chance else "DETERMINISTIC"),
        information=getattr(kinds.Information, f"{'IM' * secrets}PERFECT_INFORMATION"),
        utility=getattr(kinds.Utility, utility),
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=players[-1],
        min_num_players=players[0],
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_PARAMETERS,
    )


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    """`moves` names the actions, and `observation` the parts of the tensor."""

    def __init__(self, params: Mapping[str, Any] | None = None, rules: Game | None = None) -> None:
        given = {**_PARAMETERS, **(params or {})}
        self.rules = rules = rules or _load(given)
        engine = rules.engine
        self.max_steps = checked_limit(given["max_steps"])
        self.payoff = payoff = Rewards(engine.program, given["reward"] or None)
        self.moves, self.outcomes = numbering.of_moves(engine), numbering.of_outcomes(engine)
        self.observation = Observation(engine, self.moves)
        self.start = Position(rules.start(0, "manual"), self.moves, self.outcomes)
        utility = "ZERO_SUM" if payoff.is_zero_sum else "GENERAL_SUM"
        secrets = engine.layout.seen is not None or bool(engine.layout.shadow)
        kind = _game_type(
            rules.title, rules.player_counts, utility, self.outcomes.size > 0, secrets
        )
        info = pyspiel.GameInfo(
            num_distinct_actions=max(self.moves.size, 1),
            max_chance_outcomes=self.outcomes.size,
            num_players=rules.players,
            min_utility=payoff.low,
            max_utility=payoff.high,
            utility_sum=0.0 if payoff.is_zero_sum else None,
            max_game_length=self.max_steps,
        )
        super().__init__(kind, info, {key: v for key, v in given.items() if v != _PARAMETERS[key]})

    def __reduce__(self) -> tuple[Any, ...]:
        return SpielGame, (self.get_parameters(),)

    def __deepcopy__(self, _: object) -> SpielGame:
        return self

    def new_initial_state(self) -> SpielState:
        return SpielState(self)

    def make_py_observer(self, kind: Any = None, params: Any = None) -> _Observer:
        # Asked for its default observer, OpenSpiel passes the parameters alone.
        if isinstance(kind, dict):
            kind, params = None, kind
        kind = kind or pyspiel.IIGObservationType(perfect_recall=False)
        if params or not kind.public_info or kind.private_info.name == "ALL_PLAYERS":
            raise UsageError("An observer sees as one player or as a spectator, with no options.")
        return _Observer(self.observation, kind.perfect_recall, kind.private_info.name != "NONE")


class _Kept:
    """A state's position. It is copied with the state, and left out when that is pickled."""

    def __init__(self, position: Position | None = None, story: tuple[str, ...] = ()) -> None:
        self.position, self.story = position, story

    def __deepcopy__(self, _: object) -> _Kept:
        return _Kept(self.position and self.position.copy(), self.story)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Kept, ()

    def apply(self, action: int) -> None:
        assert self.position
        if move := self.position.apply(action):
            self.story += (str(move),)


class SpielState(pyspiel.State):  # type: ignore[misc]
    """`position.state` is the rulespec state, for its views and its log."""

    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        self._kept = _Kept()

    @property
    def position(self) -> Position:
        if self._kept.position is None:
            self._kept.position = self.get_game().start.copy()
            for action in self.history():
                self._kept.apply(action)
        assert self._kept.position
        return self._kept.position

    def is_terminal(self) -> bool:
        position = self.position
        return bool(position.state.is_over or position.steps >= self.get_game().max_steps)

    def current_player(self) -> int:
        if self.is_terminal():
            return int(pyspiel.PlayerId.TERMINAL)
        seat = self.position.state.player
        return int(pyspiel.PlayerId.CHANCE) if seat is None else seat

    def _legal_actions(self, player: int) -> list[int]:
        return self.position.legal()

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return self.position.odds()

    def _apply_action(self, action: int) -> None:
        if self.is_terminal():
            raise UsageError("The game is over.")
        self._kept.apply(action)

    def _action_to_string(self, player: int, action: int) -> str:
        spiel: SpielGame = self.get_game()
        label = self.position.label(action) if player == self.current_player() else None
        return label or (spiel.moves if player >= 0 else spiel.outcomes).name(action)

    def returns(self) -> list[float]:
        spiel: SpielGame = self.get_game()
        return spiel.payoff.of(self.position.state)

    def __str__(self) -> str:
        begun = self.position.begun
        return "\n".join([*self._kept.story, *[f"Begun{begun}"] * bool(begun)])


class _Observer:
    """With perfect recall there is a string, and no tensor."""

    def __init__(self, observation: Observation, recalls: bool, is_private: bool) -> None:
        self._observation, self._recalls, self._is_private = observation, recalls, is_private
        self.tensor = None if recalls else np.zeros(observation.size, np.float32)
        self.dict = {} if self.tensor is None else observation.split(self.tensor)

    def set_from(self, state: SpielState, player: int) -> None:
        if self.tensor is not None:
            seat = player if self._is_private else None
            self.tensor[:] = self._observation.tensor(state.position, seat)

    def string_from(self, state: SpielState, player: int) -> str:
        position, seat = state.position, player if self._is_private else None
        begun = position.begun_by(seat)
        if not self._recalls:
            return json.dumps({**position.state.view(seat), "begun": begun})
        if seat is None:
            return "\n".join(position.state.log(None))
        return position.state.information(seat) + f" Begun{begun}" * bool(begun)


pyspiel.register_game(
    _game_type("A rulespec game", range(1, _MOST_PLAYERS + 1), "GENERAL_SUM", True, True), SpielGame
)
