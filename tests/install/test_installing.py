"""The package as pip installs it, in an environment of its own, with no checkout in sight.

Nothing is downloaded. The environment gets links to the packages that the wheel asks for, and to
no others, so a dependency that is not declared is missed here too.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from install.jobs import CALLS, GAME, serving, write_game
from rulespec import catalog

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
SHIPPED = {"rulespec": "rulespec", "compiler/rulespec_compiler": "rulespec_compiler"}
ON_MUSL = "import packaging.tags as t; t.platform_tags = lambda: ['musllinux_1_2_x86_64']\n"


def run(*words, **how):
    kept = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(words, capture_output=True, encoding="utf-8", env=kept, **how)
    assert done.returncode == 0, done.stderr
    return done


def build(folder, before=""):
    script = f"{before}import hatchling.build, sys; hatchling.build.build_wheel(sys.argv[1])"
    run(sys.executable, "-c", script, folder, cwd=ROOT)
    (wheel,) = folder.glob("*.whl")
    return wheel


def needs_of(wheel):
    (found,) = metadata.distributions(path=[str(wheel)])
    return found.requires


def link(needs, site):
    for need in map(Requirement, needs):
        if not need.marker or need.marker.evaluate({"extra": ""}):
            found = metadata.distribution(need.name)
            tops = {file.parts[0] for file in found.files} - {"..", "__pycache__"}
            new = [top for top in tops if not (site / top).exists()]
            for top in new:
                (site / top).symlink_to(found.locate_file(top))
            link(found.requires or () if new else (), site)


def install(what, needs, folder, *options):
    """The command that pip has made."""
    venv.create(folder, symlinks=True)
    link([*needs, "pip"], Path(sysconfig.get_path("purelib", "venv", {"base": folder})))
    run(folder / "bin" / "python", "-m", "pip", "install", "--no-index", *options, what)
    return folder / "bin" / "rulespec"


def do_every_job(command, folder):
    def call(*words):
        return run(command, *words, cwd=folder).stdout

    folder.mkdir()
    assert call("--version") == f"rulespec {PROJECT['version']}\n"
    write_game(call, folder)
    for name, words in CALLS.items():
        call(name, *words)
    assert "image/svg" in (folder / "bilan é.html").read_text("utf-8")
    assert (folder / "règles du jeu.pdf").read_bytes().startswith(b"%PDF")
    games = json.loads(call("list", "--json"))["games"]
    assert {game["name"]: game["variants"] for game in games} == catalog.games()
    # This one has spreadsheets, and uses the library.
    played = json.loads(call("play", "cat-opoly/short", "--engine", "native", "--json"))
    assert (played["is_over"], played["engine"]) == (True, "native")
    with serving([command], cwd=folder) as get:
        page = get("").decode()
        for name in [*re.findall(r'(?:src|href)="(\w+\.\w+)"', page), "vendor/codemirror.js"]:
            assert get(name)
        assert json.loads(get("api/rules.read", {}))["book"]


def test_the_wheel_has_every_file_and_only_two_packages(tmp_path):
    with zipfile.ZipFile(build(tmp_path)) as wheel:
        inside = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert inside == {
        f"{there}/{file.relative_to(ROOT / here).as_posix()}"
        for here, there in (SHIPPED | {"games": "rulespec/games"}).items()
        for file in (ROOT / here).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    assert {f"{package}/py.typed" for package in SHIPPED.values()} <= inside


def test_the_pinned_versions_are_among_those_allowed():
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    extras = [need for needs in PROJECT["optional-dependencies"].values() for need in needs]
    for need in map(Requirement, [*PROJECT["dependencies"], *extras]):
        own = [pin for pin in pins if canonicalize_name(pin.name) == canonicalize_name(need.name)]
        assert own and all(one.version in need.specifier for pin in own for one in pin.specifier)


@pytest.mark.slow
def test_from_a_wheel(tmp_path):
    wheel = build(tmp_path)
    do_every_job(install(wheel, needs_of(wheel), tmp_path / "env é"), tmp_path / "empty")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_from_a_git_url(tmp_path):
    clone = tmp_path / "clone"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".git", ".venv", ".*cache", "build"))
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "."], [*who, "commit", "-m", "Copy"]):
        run("git", *words, cwd=clone)
    needs = [*PROJECT["dependencies"], "hatchling"]
    command = install(f"git+{clone.as_uri()}", needs, tmp_path / "env", "--no-build-isolation")
    shutil.rmtree(clone)
    do_every_job(command, tmp_path / "empty")


@pytest.mark.slow
def test_a_build_on_musl_does_without_what_has_no_wheel_there(tmp_path):
    wheel = build(tmp_path, ON_MUSL)
    assert wheel.name.endswith("-py3-none-musllinux_1_2_x86_64.whl")
    # Only its name keeps pip from installing it here.
    wheel = wheel.rename(wheel.with_name(wheel.name.replace("musllinux_1_2_x86_64", "any")))
    command = install(wheel, needs_of(wheel), tmp_path / "env")
    write_game(lambda *words: run(command, *words, cwd=tmp_path), tmp_path)
    for name in ("check", "playtest", "count"):
        done = run(command, name, *CALLS[name], "--json", cwd=tmp_path)
        assert done.stderr.count("needs the llvmlite package") == 1
        assert json.loads(done.stdout).get("engine", "interpreter") == "interpreter"
    run(command, "book", *CALLS["book"], cwd=tmp_path)
    run(command, "graph", GAME, "-o", "flow.dot", cwd=tmp_path)
    done = subprocess.run([command, "graph", *CALLS["graph"]], cwd=tmp_path, capture_output=True)
    assert done.returncode == 2 and b"needs the pygraphviz package" in done.stderr
