"""Runs that are stopped, lose a worker, or go to a cluster give what an undisturbed run gives."""

import contextlib
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time

import pytest

import rulespec
from rulespec.playtest import Request, Runner, playtest, running

slow = pytest.mark.slow


@pytest.fixture(scope="module")
def game():
    return rulespec.load("tic-tac-toe", engine="native")


@pytest.fixture
def small_chunks(monkeypatch):
    for name in ("SHARED_FROM_SECONDS", "TRIAL_SECONDS", "SAVE_SECONDS"):
        monkeypatch.setattr(running, name, 0)
    monkeypatch.setattr(running, "MOST_IN_A_CHUNK", 200)


def outcome(game, runner, request=Request(6000)):  # noqa: B008
    with runner:
        report = playtest(game, request, runner, keeps_rows=True)
        return {**report.data, "games_per_second": None}, b"".join(report.rows())


def after(games, act):
    """Progress that acts once, when so many games are done."""
    waiting = [act]
    return lambda title, done, total: done >= games and waiting and waiting.pop()()


def interrupt():
    raise KeyboardInterrupt


def test_a_stopped_run_goes_on(game, small_chunks, journals):
    with pytest.raises(KeyboardInterrupt):
        outcome(game, Runner(2, progress=after(2000, interrupt), resumes=True))
    found = []
    resumed = outcome(game, Runner(resumes=True, on_resume=lambda *told: found.append(told[1])))
    assert 2000 <= found[0] < 3000
    assert resumed == outcome(game, Runner())
    assert not list(journals.iterdir())


def test_a_torn_journal_or_one_in_use_does_no_harm(game, small_chunks, journals):
    with pytest.raises(KeyboardInterrupt):
        outcome(game, Runner(progress=after(2000, interrupt), resumes=True))
    (path,) = journals.glob("*.sqlite")
    path.write_bytes(path.read_bytes()[:5000])
    inner = []
    twin = after(2000, lambda: inner.append(outcome(game, Runner(resumes=True))))
    assert outcome(game, Runner(progress=twin, resumes=True)) == inner[0] == outcome(game, Runner())


def test_a_killed_process_loses_nothing(game, small_chunks):
    others, killed = set(multiprocessing.active_children()), []

    def kill():
        killed.append((set(multiprocessing.active_children()) - others).pop())
        killed[0].kill()

    assert outcome(game, Runner(2, progress=after(2000, kill))) == outcome(game, Runner())
    assert killed


@contextlib.contextmanager
def started(*arguments, **options):
    with subprocess.Popen([sys.executable, "-m", *map(str, arguments)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition):
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.1)
    pytest.fail("It never happened.")


@slow
def test_a_cluster_that_loses_a_worker_loses_no_game(tmp_path, small_chunks):
    from distributed import Client

    rules, bot = tmp_path / "game.rules", tmp_path / "last.py"
    rules.write_text(rulespec.load("kuhn-poker").base.path.read_text())
    bot.write_text(
        "class Bot:\n def __init__(self, seed, seat): pass\n"
        " def choose(self, turn): return turn.moves[-1]\n"
    )
    game, request = rulespec.load(rules, engine="native"), Request(3000, [str(bot), "mcts:10"])
    alone, card = outcome(game, Runner(), request), tmp_path / "scheduler.json"
    rules.unlink()
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with contextlib.ExitStack() as stack:

        def start(*arguments):
            options = {"cwd": tmp_path, "stderr": subprocess.DEVNULL}
            return stack.enter_context(started(*arguments, *local, **options))

        start("distributed.cli.dask_scheduler", "--port", 0, "--scheduler-file", card)
        address = json.loads(wait_for(lambda: card.exists() and card.read_text()))["address"]
        worker = ("distributed.cli.dask_worker", address, "--nthreads", 1, "--no-nanny")
        workers = [start(*worker) for _ in range(2)]
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)

        def progress(title, done, total):
            bot.unlink(missing_ok=True)
            if done > 700:
                workers[0].kill()

        assert outcome(game, Runner(cluster=address, progress=progress), request) == alone
        assert len(client.nthreads()) == 1


@slow
@pytest.mark.skipif(sys.platform != "linux", reason="The cache folder is moved as on Linux.")
def test_the_command_goes_on_after_ctrl_c_and_after_a_crash(tmp_path):
    call = ["rulespec", "playtest", "connect-four", "--bots", "mcts:300", "--games", 500, "--json"]
    env, pipe = {**os.environ, "XDG_CACHE_HOME": str(tmp_path)}, subprocess.PIPE

    def saved():
        return b"".join(path.read_bytes() for path in tmp_path.rglob("*.sqlite"))

    for ending, status in ((signal.SIGINT, 130), (signal.SIGTERM, -signal.SIGTERM)):
        before = saved()
        with started(*call, "--workers", 1, env=env, stderr=pipe) as process:
            wait_for(lambda: saved() != before and b'"outcomes"' in saved())  # noqa: B023
            time.sleep(0.2)
            process.send_signal(ending)
            assert process.wait(20) == status
    with started(*call, env=env, stdout=pipe, stderr=pipe, text=True) as process:
        out, err = process.communicate()
    assert "going on after" in err
    whole = playtest(rulespec.load("connect-four", engine="native"), Request(500, ["mcts:300"]))
    assert {**json.loads(out), "games_per_second": 0} == {**whole.data, "games_per_second": 0}


@slow
@pytest.mark.skipif(sys.platform != "linux", reason="Memory is counted in Linux's units.")
def test_memory_is_flat(tmp_path):
    rows = tmp_path / "a.csv"

    def peak(games):
        call = ("playtest", "tic-tac-toe", "--games", games, "--workers", 1, "-o", rows)
        with started("rulespec", *call, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return usage.ru_maxrss

    peak(100_000)
    assert peak(1_000_000) < 1.15 * peak(100_000)
