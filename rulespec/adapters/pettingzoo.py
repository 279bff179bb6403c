"""Any game as a PettingZoo environment: a `Game` in, an `AECEnv` out.

Chance resolves itself, from the seed of the last `reset` that had one. Rewards come at the end,
so a player who is eliminated stays among the agents until then.
"""

from __future__ import annotations

import random
from typing import Any, SupportsIndex

from rulespec.adapters import needing

with needing("pettingzoo"):
    import numpy as np
    from gymnasium import spaces
    from pettingzoo import AECEnv

from rulespec.adapters import numbering
from rulespec.adapters.observation import Observation
from rulespec.adapters.position import Position
from rulespec.adapters.rewards import MOST_STEPS, Rewards, checked_limit
from rulespec.engine import IllegalMove
from rulespec.game import Game
from rulespec_compiler.diagnostics import UsageError

_RENDER_MODES = ("ansi", "human")


def env(
    rules: Game,
    /,
    reward: str | None = None,
    max_steps: int = MOST_STEPS,
    render_mode: str | None = None,
) -> Environment:
    """A game that has not ended after `max_steps` actions is truncated, with no reward."""
    return Environment(rules, reward, max_steps, render_mode)


class Environment(AECEnv):  # type: ignore[misc]
    """`moves` names the actions, and `observation` the parts of the tensor."""

    def __init__(
        self, rules: Game, reward: str | None, max_steps: int, render_mode: str | None
    ) -> None:
        super().__init__()
        if render_mode not in (None, *_RENDER_MODES):
            raise UsageError(f"The render mode is `ansi` or `human`, not `{render_mode}`.")
        self.rules, self.render_mode = rules, render_mode
        self.max_steps = checked_limit(max_steps)
        self.metadata = {
            "name": rules.title,
            "render_modes": list(_RENDER_MODES),
            "is_parallelizable": False,
        }
        self.payoff = Rewards(rules.program, reward)
        self.moves = numbering.of_moves(rules.engine)
        self.observation = Observation(rules.engine, self.moves)
        self.possible_agents = [f"player_{seat}" for seat in range(rules.players)]
        self._actions = max(self.moves.size, 1)
        self.action_spaces = {
            agent: spaces.Discrete[np.int64](self._actions) for agent in self.possible_agents
        }
        self.observation_spaces = {agent: self._space() for agent in self.possible_agents}
        self._seeds = random.Random()
        self._position: Position | None = None

    def _space(self) -> spaces.Dict:
        tensor = spaces.Box(*self.observation.bounds(), dtype=np.float32)
        mask = spaces.Box(0, 1, (self._actions,), np.int8)
        return spaces.Dict({"observation": tensor, "action_mask": mask})

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[np.int64]:
        return self.action_spaces[agent]

    @property
    def position(self) -> Position:
        """`position.state` is the rulespec state, for its views, its log and its record."""
        if self._position is None:
            raise UsageError("Call `reset` before using the environment.")
        return self._position

    def reset(self, seed: int | None = None, options: object = None) -> None:
        """With a seed, this is the game of `Game.start(seed)`."""
        if seed is not None:
            self._seeds.seed(int(seed))
        state = self.rules.start(self._seeds.getrandbits(32) if seed is None else int(seed))
        self._position = Position(state, self.moves)
        self.agents = self.possible_agents[:]
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._arrive()

    def step(self, action: SupportsIndex | None) -> None:
        position = self.position
        if not self.agents:
            raise UsageError("The game is over. Call `reset` for another.")
        if self._has_stopped():
            self._was_dead_step(action)
            return
        if action is None:
            raise IllegalMove(position.state.prompt)
        position.apply(action)
        self._arrive()
        if self.render_mode == "human":
            self.render()

    def _has_stopped(self) -> bool:
        return self.position.state.is_over or self.position.steps >= self.max_steps

    def _arrive(self) -> None:
        state = self.position.state
        self.agent_selection = self.possible_agents[state.player or 0]
        self.terminations = dict.fromkeys(self.agents, state.is_over)
        self.truncations = dict.fromkeys(self.agents, self._has_stopped() and not state.is_over)
        self.rewards = dict(zip(self.agents, self.payoff.of(state), strict=True))
        self._accumulate_rewards()

    def observe(self, agent: str) -> dict[str, Any]:
        position, seat = self.position, self.possible_agents.index(agent)
        mask = np.zeros(self._actions, np.int8)
        if seat == position.state.player and not self._has_stopped():
            mask[position.legal()] = 1
        return {"observation": self.observation.tensor(position, seat), "action_mask": mask}

    def render(self) -> str | None:
        """The table as a spectator sees it."""
        from rulespec.scene import Stage, terminal

        if self.render_mode is None:
            return None
        scene = Stage(self.rules.rules).scene(self.position.state.sight(None))
        text = "\n".join(terminal.draw(scene, width=80))
        if self.render_mode == "ansi":
            return text
        print(text)
        return None

    def close(self) -> None:
        self._position = None
