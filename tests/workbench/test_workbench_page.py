"""The page in a real browser: games by clicking and by keyboard, edits, findings and printouts."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from workbench.small_games import BISCUITS, OVERFLOWING, written

expect.set_options(timeout=60_000)


def press(page, name, within="body"):
    page.locator(within).get_by_role("button", name=name, exact=True).click()


def part(page, label):
    return page.locator(f'#felt [data-label="{label}"]').last


def moving(page, act):
    """Does what makes a move, and waits for the next position."""
    turn = page.get_attribute("#table", "data-turn")
    act()
    page.wait_for_selector(f'#table:not([data-turn="{turn}"])')


def move(page, name):
    moving(page, lambda: press(page, name, "#moves"))


def seat(page, seats, verb):
    for box, name in zip(page.locator("[name=seat]").all(), seats, strict=True):
        box.select_option(name)
    moving(page, lambda: press(page, verb, "#dialog"))
    expect(page.locator("#dialog")).to_be_hidden()


def deal(page, seats, seed=1):
    press(page, "New game")
    page.fill("#dialog [name=seed]", str(seed))
    seat(page, seats, "Deal")


def from_example(page, title, steps=0, players=2):
    press(page, "Examples")
    page.select_option("#dialog select", title)
    moving(page, lambda: press(page, "Open", "#dialog"))
    for _ in range(steps):
        moving(page, lambda: press(page, "Step forward"))
    press(page, "Play from here…")
    seat(page, ["human"] * players, "Play")


def uncover(page):
    if page.locator(".cover").count():
        moving_on = page.locator(".cover button")
        moving_on.click()
        expect(moving_on).to_have_count(0)


def type_at_end(page, text):
    page.click(".cm-content")
    page.keyboard.press("Control+End")
    page.keyboard.insert_text(text)


def test_a_whole_game_of_cat_between_us_by_clicking(visit):
    page = visit("cat-between-us")
    deal(page, ["human", "random"])
    lures, refused = 0, False
    while True:
        page.wait_for_selector(".player .card.live, .scores")
        if page.locator(".scores").count():
            break
        page.locator(".player .card.live").first.dispatch_event("click")
        full = page.locator(".mat:not(.live) > header")
        if full.count() and not refused:
            full.first.click()
            expect(page.locator("#refusal")).to_contain_text("not full")
            refused = True
        moving(page, lambda: page.locator(".mat.live").first.dispatch_event("click"))
        lures += 1
    assert refused and lures % 6 == 0 and lures >= 18
    expect(page.locator("#prompt")).to_have_text(re.compile(r"Player \d.* wins?\."))
    expect(page.locator("#log li").last).to_contain_text("The game ends")

    press(page, "Save game")
    expect(page.locator("#toast")).to_contain_text("records/game-1.json")
    press(page, "Records")
    moving(page, lambda: press(page, "Open", "#dialog"))
    expect(page.locator(".stepper")).to_contain_text(f"0 of {2 * lures}")
    moving(page, lambda: page.keyboard.press("ArrowRight"))
    expect(page.locator(".mat .card:not(.slot)")).to_have_count(1)


def test_a_cover_the_keyboard_and_undo(visit):
    page = visit("cat-between-us")
    deal(page, ["human", "human"])
    expect(page.locator(".cover")).to_contain_text("Pass to player")
    expect(page.locator(".player .card:not(.back)")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(page.locator(".player .card.live")).to_have_count(9)
    second = page.locator(".card.live").nth(1).get_attribute("data-label")
    for key in ("t", "ArrowRight", "Enter", "t"):
        page.keyboard.press(key)
    moving(page, lambda: page.keyboard.press("Enter"))
    expect(page.locator("#log")).to_contain_text(f"play a lure: {second}, green")
    expect(page.locator(".player .card:not(.back)")).to_have_count(0)
    moving(page, lambda: page.keyboard.press("u"))
    uncover(page)
    expect(page.locator(".player .card.live")).to_have_count(9)


def test_a_fight_in_cathood(visit):
    page = visit("cathood")
    from_example(page, "A dog leads to a fight")
    part(page, "space south of A1").click()
    move(page, "Move straight: west, 1")
    expect(page.locator("#log")).to_contain_text("move straight: west, 1")
    moving(page, lambda: page.locator(".edge.live:has(.token)").click())
    moving(page, lambda: page.locator(".player h3.live").click())
    move(page, "Make a sign: paper")
    expect(page.locator(".cover")).to_contain_text("Pass to player 2")
    uncover(page)
    assert "paper" not in page.inner_text("#log") + page.inner_text("#felt")
    move(page, "Make a sign: rock")
    uncover(page)
    moving(page, lambda: page.locator(".player.seat-1 .pieces.live").click())
    expect(page.locator(".player.seat-0")).to_contain_text("1green cube")


def test_a_treatment_in_cat_therapy(visit):
    page = visit("cat-therapy")
    from_example(page, "Two matches")
    move(page, "Pass")
    move(page, "Collect: food")
    move(page, "Pass")
    page.locator(".player .card.live").first.click()
    part(page, "S2").click()
    expect(page.locator("#refusal")).to_contain_text("See a client")
    moving(page, lambda: part(page, "S1").locator("header").click())
    expect(page.locator("#log")).to_contain_text("to the treated clients")


def test_an_auction_and_a_trade_in_cat_opoly(visit):
    page = visit("cat-opoly")
    from_example(page, "Passing does not bar a later bid", steps=1, players=3)
    page.fill(".amounts input", "99999")
    press(page, "Bid", "#moves")
    expect(page.locator("#refusal")).to_contain_text("cash")
    page.fill(".amounts input", "137")
    move(page, "Bid")
    move(page, "Pass")
    move(page, "Pass")
    expect(page.locator(".player.seat-0")).to_contain_text("Tuna Terrace")
    expect(page.locator(".player.seat-0")).to_contain_text("1,493")

    from_example(page, "A trade", steps=1)
    page.locator("#moves .move", has_text="Offer a trade").click()
    expect(page.locator("#dialog .refusal")).not_to_be_empty()
    page.get_by_role("checkbox", name="Dockside Stray").check()
    page.get_by_role("checkbox", name="Tuna Terrace").check()
    page.get_by_label("Money offered").fill("35")
    moving(page, lambda: press(page, "Offer a trade", "#dialog"))
    expect(page.locator("#moves .terms")).to_contain_text("Money offered $35")
    move(page, "Choose answer: accept")
    expect(page.locator(".player.seat-0")).to_contain_text("265")
    expect(page.locator(".player.seat-0 .chip")).to_have_text([re.compile("Tuna Terrace")])


def test_an_edit_changes_the_book_and_a_mistake_does_not(visit, tmp_path):
    file = written(tmp_path, BISCUITS)
    page = visit(file, "rules")
    book = page.frame_locator("#book")
    book.get_by_text("from 1 to 3").first.click()
    expect(page.locator(".cm-activeLine")).to_contain_text("must take_biscuits")
    page.locator(".cm-line", has_text="choose handful").click()
    page.keyboard.press("End")
    page.keyboard.press("Backspace")
    page.keyboard.type("4")
    expect(book.locator("body")).to_contain_text("from 1 to 4")

    page.keyboard.insert_text(" + biscits")
    expect(page.locator(".cm-lintRange-error")).to_have_text("biscits")
    expect(page.locator("#problems")).to_contain_text("Did you mean biscuits?")
    expect(book.locator("body")).to_contain_text("from 1 to 4")
    assert file.read_text() == BISCUITS

    file.write_text(BISCUITS.replace("1 to 3", "1 to 2"))
    expect(page.locator("#file-note")).to_contain_text("changed on disk")
    page.keyboard.press("Control+s")
    expect(page.locator("#toast")).to_contain_text("not saved over")
    press(page, "Load it from disk")
    expect(book.locator("body")).to_contain_text("1 or 2")

    file.write_text(BISCUITS.replace("1 to 3", "1 to 5"))
    expect(book.locator("body")).to_contain_text("from 1 to 5")
    type_at_end(page, "# mine\n")
    page.keyboard.press("Control+s")
    expect(page.locator("#toast")).to_contain_text("Saved")
    assert file.read_text() == BISCUITS.replace("1 to 3", "1 to 5") + "# mine\n"


def test_a_bundled_rule_is_changed_in_a_variant_and_switches_reach_the_book(visit, tmp_path):
    page = visit("cat-between-us", "rules")
    book = page.frame_locator("#book")
    book.get_by_text("Shuffle the deck").first.click()
    press(page, "Change this rule in my variant")
    expect(page.locator(".cm-content")).to_contain_text("replace prep:")
    page.keyboard.insert_text("\n      > Stroke the cat.")
    expect(book.locator("body")).to_contain_text("Stroke the cat.")
    press(page, "Save")
    expect(page.locator("#toast")).to_contain_text("Saved")
    assert "Stroke the cat." in (tmp_path / "mine" / "game.rules").read_text()

    page.click("#open-switches")
    page.get_by_role("switch", name="Bullseye").check()
    expect(page.locator("#title")).to_contain_text("Bullseye")
    page.get_by_label("Round limit").fill("11")
    page.keyboard.press("Enter")
    expect(book.locator("body")).to_contain_text("most often in 11 rounds")


def test_findings_the_diagram_and_an_example_keep_text_as_text(visit, tmp_path):
    title = "<img src=x onerror=alert(1)><b>Bold"
    file = written(tmp_path, OVERFLOWING.replace("Last Biscuit", title))
    page = visit(file, "findings")
    page.get_by_role("button", name="Open its game on the table").first.click()
    expect(page.locator("#table-note .finding")).to_contain_text("crumbs")

    press(page, "Save as example")
    page.get_by_label("Title").fill("<i>Crumbs")
    press(page, "Save example")
    expect(page.locator("#toast")).to_contain_text("Saved")
    assert 'example "<i>Crumbs":' in file.read_text()

    page.keyboard.press("Alt+4")
    page.wait_for_selector("#diagram[style]")
    assert "take biscuits" in page.get_attribute("#diagram", "src").replace("%20", " ").lower()
    page.keyboard.press("Alt+1")
    expect(page.locator("#title")).to_have_text(title)
    expect(page.frame_locator("#book").locator("h1")).to_have_text(title)
    assert not any(frame.locator('img[src="x"]').count() for frame in page.frames)


@pytest.mark.slow
def test_a_playtest_and_a_pdf(visit, tmp_path):
    page = visit(written(tmp_path, BISCUITS), "playtest")
    page.get_by_label("Games").fill("300")
    press(page, "Run playtest")
    expect(page.locator("#playtest-job progress")).to_be_visible()
    expect(page.frame_locator("#report").locator("body")).to_contain_text("300 games")
    page.get_by_role("tab", name="Print").click()
    with page.expect_download() as download:
        page.click("#pdf-rules")
    assert download.value.suggested_filename == "last-biscuit-rules.pdf"
    assert download.value.path().read_bytes().startswith(b"%PDF")


def test_a_trail_is_a_row_from_end_to_end(visit, tmp_path):
    sample = Path(__file__).parents[1] / "library" / "mountain-climb.rules"
    page = visit(written(tmp_path, sample.read_text("utf-8")))
    deal(page, ["human", "human"])
    expect(page.locator(".way .stop")).to_have_count(7)
    first, last = (part(page, name).bounding_box() for name in ("camp", "summit"))
    assert first["y"] == last["y"] and first["x"] < last["x"]
