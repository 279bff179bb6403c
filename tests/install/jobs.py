"""A call of each command, in an order in which each finds what it needs, run as a user would."""

import contextlib
import json
import subprocess
import urllib.request

GAME = "mon jeu d'été"
TITLE = "Marché aux poissons – 魚 ≥ 2"
CALLS = {
    "list": [],
    "new": [f"{GAME} 2", "--from", GAME],
    "check": [GAME, "--games", "20", "--effort", "0", "--coverage"],
    "explain": ["empty-pile"],
    "book": [GAME, "-o", "règles du jeu.pdf"],
    "export": [GAME, "-o", "mes cartes é"],
    "graph": [GAME, "-o", "flux é.svg"],
    "play": [f"{GAME} 2", "--bots", "greedy,random", "--seed", "1", "--record", "partie é.json"],
    "replay": ["partie é.json"],
    "playtest": [
        GAME,
        "--games",
        "60",
        "--extra-games",
        "2",
        "--workers",
        "2",
        "-o",
        "bilan é.html",
    ],
    "compare": [GAME, "--set", "pair_bonus=0", "--games", "40"],
    "sweep": [GAME, "--set", "pair_bonus=0..1", "--games", "40"],
    "count": [GAME, "--depth", "2"],
    "targets": [GAME],
    "fmt": [GAME],
}
"""All but `serve` and `lsp`, which do not end by themselves."""


def write_game(call, folder):
    call("new", GAME)
    file = folder / GAME / "game.rules"
    file.write_text(file.read_text("utf-8").replace("Fish Market", TITLE), "utf-8")


@contextlib.contextmanager
def serving(command, **how):
    """Gives a function that gets a file of the workbench, or makes one of its calls."""
    call = [*command, "serve", GAME, "--no-browser", "--json"]
    with subprocess.Popen(call, stdout=subprocess.PIPE, **how) as server:
        try:
            said = b""
            while not said.endswith(b"}\n"):
                said += (line := server.stdout.readline())
                assert line, "the server has stopped"
            address = json.loads(said)["address"]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

            def get(name, arguments=None):
                body = None if arguments is None else json.dumps(arguments).encode()
                origin = {"Origin": address.rsplit("/", 2)[0]}
                with direct.open(urllib.request.Request(address + name, body, origin)) as answer:
                    return answer.read()

            yield get
        finally:
            server.terminate()
