"""Runs a game's examples, and gives back the positions in which they stop."""

from rulespec.checks.examples import run_example
from rulespec.checks.review import review
from rulespec.engine import Engine
from rulespec.game import Rulebase
from rulespec_compiler import report
from rulespec_compiler.diagnostics import Severity


def results(path):
    base, found = Rulebase(path), {}
    for players in sorted({example.players for example in base.game().rules.examples}):
        engine = Engine(base.game(players).lower(examples=True))
        for script in engine.program.scripts:
            found[script.example.name] = run_example(engine, script)
    return found


def failures(found):
    return [report.render(result.failure) for result in found.values() if result.failure]


def errors(game, variants):
    """What `check` finds, with two random games at the lowest number of players."""
    base = Rulebase(game, variants)
    found = review(base, players=base.player_counts[0], games=2)
    mistakes = (finding.diagnostic for finding in found.findings)
    return [one for one in mistakes if one.severity is Severity.ERROR]


def offered(state):
    return {move.action for move in state.moves()}
