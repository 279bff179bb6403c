"""The server without a browser: who is let in, which files are touched, and what is sent."""

import http.client
import json
import os
import random
import signal
import subprocess
import sys
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from rulespec import catalog
from rulespec.cli import run
from rulespec.workbench.folder import Conflict
from rulespec_compiler.diagnostics import UsageError
from workbench.small_games import BISCUITS, OVERFLOWING, written


@pytest.fixture
def file(tmp_path):
    return written(tmp_path, BISCUITS)


def request(server, path, body=None, **headers):
    address = urlsplit(server.address)
    connection = http.client.HTTPConnection(address.hostname, address.port)
    path = path if path.startswith("/") else address.path + path
    connection.request("GET" if body is None else "POST", path, body, headers)
    response = connection.getresponse()
    answer = response.status, response.read().decode(errors="replace")
    connection.close()
    return answer


def edit(bench, text):
    main = bench.call("rules.read", {})["files"][0]
    return bench.call("rules.edit", {"file": main["id"], "text": text, "version": main["version"]})


def test_only_this_page_with_its_token_is_let_in(serve, file):
    server = serve(file)
    address = urlsplit(server.address)
    own = f"http://{address.netloc}"
    assert address.hostname == "127.0.0.1"
    assert request(server, "")[0] == request(server, "api/rules.read", "{}", Origin=own)[0] == 200
    refused = [
        request(server, "/"),
        request(server, "/guess/app.js"),
        request(server, "/guess/api/rules.read", "{}", Origin=own),
        request(server, "", Host=f"other.invalid:{address.port}"),
        request(server, "", Origin="http://other.invalid"),
        request(server, "api/rules.read", "{}"),
        request(server, "api/rules.read", "{}", Origin="null"),
    ]
    assert {status for status, _ in refused} == {403}
    assert request(server, "../server.py")[0] == 404
    for name, body in [
        ("rules.read", "{"),
        ("rules.read", "[]"),
        ("rules.read", '{"books": "1"}'),
        ("rules._begin", "{}"),
        ("table.undo", "{}"),
        ("table.deal", '{"seats": ["human"]}'),
        ("table.deal", '{"seats": ["human", "bot.py:Bot"]}'),
        ("rules.switch", '{"players": 2, "variants": [], "settings": {"biscuits": "99"}}'),
    ]:
        status, text = request(server, f"api/{name}", body, Origin=own)
        assert (status, "went wrong" in json.loads(text)["error"]) == (400, False)


def test_a_port_in_use_and_a_folder_for_ones_own_game_are_wrong_calls(serve, file, capsys):
    port = str(urlsplit(serve(file).address).port)
    assert run(["serve", str(file), "--no-browser", "--port", port]) == 2
    assert run(["serve", str(file), "--no-browser", "--folder", str(file.parent)]) == 2
    assert "it is in use" in capsys.readouterr().err


@pytest.mark.slow
def test_the_command_serves_prints_and_stops_at_ctrl_c(file):
    command = [sys.executable, "-m", "rulespec", "serve", str(file), "--no-browser", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            text = process.stdout.readline()
            while not text.rstrip().endswith(b"}"):
                text += process.stdout.readline() or pytest.fail("it printed no address")
            server = SimpleNamespace(**json.loads(text))
            own = f"http://{urlsplit(server.address).netloc}"
            status, pdf = request(
                server, "api/print.pdf", '{"part": "aid", "paper": "A4"}', Origin=own
            )
        finally:
            process.send_signal(signal.SIGINT)
        assert (status, pdf[:4]) == (200, "%PDF")
        assert (process.wait(), process.stderr.read()) == (0, b"")


def test_nothing_outside_the_folder_is_read_or_written(open_bench, file, tmp_path):
    outside = tmp_path / "private.rules"
    outside.write_text("dear diary\n")
    (file.parent / "link.rules").symlink_to(outside)
    (file.parent / "records").symlink_to(tmp_path)
    bench = open_bench(file)
    for base in ("../private.rules", "link.rules"):
        project = edit(bench, f'variant "X" of "{base}":\n  > Nothing.\n')
        assert "outside the game's folder" in project["problems"][0]["message"]
        assert "diary" not in json.dumps(project)
    with pytest.raises(UsageError, match="no part of this game"):
        bench.call("rules.save", {"file": str(outside), "text": "", "version": ""})
    bench.call("table.deal", {"seats": ["human", "human"]})
    with pytest.raises(UsageError, match="leads out"):
        bench.call("table.save", {})
    assert sorted(os.listdir(tmp_path)) == ["biscuits", "private.rules"]


def test_a_bundled_game_is_never_written_and_its_variant_only_when_saved(open_bench, tmp_path):
    bench = open_bench("pig")
    mine, bundled, *_ = bench.call("rules.read", {})["files"]
    assert bundled["id"] == str(catalog.bundled("pig"))
    with pytest.raises(UsageError, match="in your variant"):
        bench.call("rules.save", {"file": bundled["id"], "text": "", "version": bundled["version"]})
    assert not (tmp_path / "mine").exists()
    bench.call("rules.save", {"file": mine["id"], "text": mine["saved"], "version": ""})
    assert run(["check", str(tmp_path / "mine"), "--games", "0"]) == 0


def test_a_save_keeps_a_change_on_disk_and_the_line_ends(open_bench, file):
    bench = open_bench(file)
    old = bench.call("rules.read", {})["files"][0]["version"]
    file.write_bytes(f"# theirs\n{BISCUITS}".replace("\n", "\r\n").encode())
    with pytest.raises(Conflict):
        bench.call("rules.save", {"file": str(file), "text": BISCUITS, "version": old})
    assert file.read_text().startswith("# theirs")
    new = bench.call("rules.read", {})["files"][0]["version"]
    bench.call("rules.save", {"file": str(file), "text": BISCUITS, "version": new})
    assert file.read_bytes() == BISCUITS.replace("\n", "\r\n").encode()


def test_a_workbook_is_shown_and_a_change_to_it_is_noticed(open_bench, tmp_path):
    import openpyxl

    file = written(tmp_path, f'{BISCUITS}\ncard Treat from "cards.xlsx#Treats":\n  price: 0 to 9\n')

    def save(name):
        book = openpyxl.Workbook()
        book.active.title = "Treats"
        book.active.append(["name", "price"])
        book.active.append([name, 3])
        book.save(file.parent / "cards.xlsx")

    save("Shortbread")
    bench = open_bench(file)
    save("Gingersnap")
    bench.call("rules.poll", {})
    project = bench.call("rules.read", {})
    sheet = project["files"][-1]
    assert "Gingersnap" in project["book"] and "Gingersnap" in sheet["saved"]
    assert not sheet["editable"]


def test_a_game_that_is_broken_from_the_start_can_be_mended(open_bench, tmp_path):
    bench = open_bench(written(tmp_path, "gaem"))
    assert bench.call("rules.read", {})["is_broken"]
    assert "Last Biscuit" in edit(bench, BISCUITS)["book"]


def test_what_is_sent_does_not_depend_on_a_card_that_the_seat_has_not_seen(open_bench):
    bench, sent = open_bench("kuhn-poker"), {}
    for seed in range(30):
        data = bench.call("table.deal", {"seats": ["human", "random"], "seed": seed})
        own = json.dumps(data["scene"]["players"][0])
        sent.setdefault(own, set()).add(json.dumps({**data, "turn": 0}))
    assert [len(alike) for alike in sent.values()] == [1, 1, 1]
    with pytest.raises(UsageError, match="only their own"):
        bench.call("table.watch", {"seat": 1})
    covered = bench.call("table.deal", {"seats": ["human", "human"]})
    assert (covered["cover"], covered["offer"]) == (0, None)
    assert not any(card in json.dumps(covered["scene"]) for card in ("jack", "queen", "king"))
    with pytest.raises(UsageError, match="not your move"):
        bench.call("table.move", {"turn": covered["turn"], "index": 0})


def test_a_move_counts_once_and_a_game_is_replayed_by_new_rules(open_bench, file):
    bench = open_bench(file)
    turn = bench.call("table.deal", {"seats": ["human", "human"]})["turn"]
    later = bench.call("table.move", {"turn": turn, "index": 0})["turn"]
    with pytest.raises(UsageError, match="moved on"):
        bench.call("table.move", {"turn": turn, "index": 0})
    bench.call("table.move", {"turn": later, "index": 2})
    edit(bench, BISCUITS.replace("1 to 3", "1 to 2"))
    renewed = bench.call("table.renew", {})
    assert renewed["at"] == 1 and "Step 2" in renewed["fault"]["message"]


def test_a_fault_in_play_names_its_line_and_leaves_the_position(open_bench, tmp_path):
    bench = open_bench(written(tmp_path, OVERFLOWING))
    data = bench.call("table.deal", {"seats": ["human", "human"]})
    for _ in range(5):
        data = bench.call("table.move", {"turn": data["turn"], "index": 0})
    assert data["at"] == 4
    assert "crumbs" in OVERFLOWING.split("\n")[data["fault"]["line"] - 1]


SLOW = ("cathood", "cat-opoly", "cat-therapy", "hearts", "breakthrough", "connect-four")


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.slow] * (n in SLOW)) for n in catalog.games()]
)
def test_a_position_that_is_saved_as_an_example_opens_as_it_was(open_bench, name):
    def seen(data):
        scene = data["scene"]
        return scene["boards"], scene["loops"], scene["things"] * (not scene["loops"]), [
            (area["facts"], [sum(item["count"] for item in p["items"]) for p in area["piles"]])
            for area in scene["players"]
        ]  # fmt: skip

    bench, dice = open_bench(name), random.Random(1)
    project = bench.call("rules.read", {})
    bench.call("table.deal", {"seats": ["human"] * project["players"], "seed": 3})
    for _ in range({"kuhn-poker": 1, "tic-tac-toe": 3}.get(name, 9)):
        data = bench.call("table.uncover", {})
        index = dice.randrange(len(data["offer"]["moves"]))
        bench.call("table.move", {"turn": data["turn"], "index": index})
    before = bench.call("table.review", {})
    text = bench.call("table.transcribe", {"title": "Here", "secrets": True})
    assert edit(bench, f"{project['files'][0]['saved']}\n{text}")["problems"] == []
    after = bench.call("table.example", {"name": "Here"})
    assert after["fault"] is None
    assert seen(after) == seen(before)
