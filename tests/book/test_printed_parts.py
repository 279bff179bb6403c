"""The aid, the cards and the sheet of a variant's changes."""

import base64

import pytest

import rulespec
from rulespec.book import FORMATS, PAPERS, cards, fitting, print_game, summary
from rulespec.book.edition import Edition
from rulespec.book.theme import Theme

DOT = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def kit(game, paper="A4"):
    edition = Edition(rulespec.load(game), Theme(), 480)
    return cards.kit(edition, PAPERS[paper].width, PAPERS[paper].height)


def with_picture(fair, name):
    fair.edit("prizes.csv", "effect\n", "effect,Picture\n")
    fair.edit("prizes.csv", "Kite,2,shrug", f"Kite,2,shrug,{name}")


def test_each_player_gets_an_aid(fair):
    pages = [page.extract_text() for page in fair.pages("aid")]
    assert len(pages) == 3 and len(set(pages)) == 1 and "glory" in pages[0]
    assert len(fair.pages("aid", copies=2)) == 2


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_nine_poker_cards_fill_a_page_and_their_backs_are_mirrored(fair, paper):
    [run] = kit(fair.folder, paper).runs
    [page] = run.pages
    assert (run.columns, run.rows) == (3, 3)
    assert [round(side / cards.MM) for side in (run.width, run.height)] == [63, 88]
    titles = [card and card.face.title for card in page.backs[:6]]
    assert titles == ["Drum", "Kite", "Bear", None, None, "Yoyo"]


def test_faces_fall_on_the_front_of_a_sheet_and_say_what_the_card_does(fair):
    _, blank, faces, backs, pad = (page.extract_text() for page in fair.pages("cards"))
    assert not blank and "Bear" in faces and "coin" in faces
    assert backs.count("Prize") == 4 and "Bear" not in backs and "Score pad" in pad


def test_cards_that_share_a_deck_share_a_back():
    backs = {c.face.noun: c.back for run in kit("cat-therapy").runs for c in run.cards}
    assert backs["client"] == backs["event"] != backs["cat"]


def test_a_loop_becomes_a_board_and_each_deck_has_its_back():
    found = kit("cat-opoly")
    assert {card.back for card in found.runs[0].cards} == {"Deed", "Purrrfect", "Cat-astrophe"}
    said = " ".join(panel.picture.description for panel in found.boards)
    assert all(f" {number}. " in said for number in range(1, 41))


def test_tiles_show_their_sides_and_the_pad_the_parts_of_the_score():
    found = kit("cathood")
    assert all(len(card.face.sides) == 4 for card in found.runs[1].cards)
    assert found.pad.rows[0] == "+ Buildings" and found.pad.rows[-1] == "− Reserved cards"


@pytest.mark.parametrize("name", ["very " * 90 + "long kite", "K" + "i" * 70 + "te"])
def test_words_that_do_not_fit_are_reported_and_printed_whole(fair, name):
    fair.edit("prizes.csv", "Kite", name)
    [found] = fair.print("cards", "pdf").warnings
    assert (found.code, found.span.line) == ("text-too-long", 3)
    assert name in " ".join(fair.pages("cards")[-1].extract_text().split())


def test_a_picture_goes_on_its_card(fair):
    fair.write("art/kite.png", DOT)
    with_picture(fair, r"art\kite.png")
    assert [bool(card.picture) for card in kit(fair.folder).runs[0].cards] == [0, 1, 0, 0]
    assert b"/Subtype/Image" in fair.print("cards", "pdf").data.replace(b" ", b"")
    assert b'src="data:image/png;base64,' in fair.print("cards", "html").data


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("../kite.png", "outside"),
        ("link.png", "outside"),
        ("kyte.png", "Did you mean `kite.png`"),
        ("game.rules", "not a picture"),
        ("broken.png", "cannot be read"),
    ],
)
def test_a_bad_picture_is_refused_at_its_cell(fair, name, says):
    fair.write("kite.png", DOT)
    fair.write("broken.png", DOT[:30])
    (fair.folder / "link.png").symlink_to(fair.write("../kite.png", DOT))
    with_picture(fair, name)
    with pytest.raises(rulespec.RulesError, match=says) as caught:
        fair.print("cards", "pdf")
    assert caught.value.diagnostics[0].span.text == name


VARIANT = """\
variant "Generous" of "game.rules":
  > Everyone gets {gift} more.
  set Coin to 20
  set p2.points to 8
  add to drawing:
    do share_out

setting gift: 1 to 3 = 2

rule share_out:
  written "share out"
  for each player:
    move gift from bank to player.coins
"""


@pytest.mark.parametrize("format_", FORMATS)
def test_a_variants_sheet_has_only_what_differs(fair, format_):
    fair.write("generous.rules", VARIANT)
    text = fair.read("changes", format_, file="generous.rules")
    for wanted in ("Everyone gets 2 more.", "9 coins", "20 coins", "Kite", "Share out (new)"):
        assert wanted in text
    for same in ("Drum", "Shuffle", "glory", "best prize"):
        assert same not in text


def test_a_variants_rulebook_reads_as_one_game(fair):
    fair.edit("game.rules", "example ", 'section "Checks"\n\nexample ')
    fair.write("generous.rules", VARIANT)
    text = fair.read(file="generous.rules")
    assert "Everyone gets 2 more." in text and "20 coins" in text
    assert "9 coins" not in text and "Checks" not in text and "usual game" not in text


def test_a_setting_is_a_change_too():
    game = rulespec.load("cat-between-us", settings={"wins_needed": 2})
    sheet = print_game(game, "changes", "md").data
    assert b"**2** wins" in sheet and b"Leave out" not in sheet


def test_a_sheet_marks_the_new_words_and_not_what_other_counts_would_get(fair):
    variant = 'variant "Three" of "game.rules":\n  set players to 3\n'
    fair.write("three.rules", f"{variant}  replace tip:\n    move 2 from bank to your.coins\n")
    text = fair.print("changes", file="three.rules").data.decode()
    assert "It is for 3 players." in text and "**2 coins**" in text and "urse" not in text


def test_a_long_name_and_its_value_do_not_overlap_on_a_card(fair):
    name = "points_that_are_scored_at_the_end"
    for file in ("game.rules", "prizes.csv"):
        fair.edit(file, "points", name)
    fair.edit("game.rules", "0 to 9", "0 to 99999")
    fair.edit("prizes.csv", "Bear,1", "Bear,12345")
    lines = fair.pages("cards")[2].extract_text().splitlines()
    assert [line for line in lines if "12,345" in line and "Points" not in line]


def test_the_aid_tells_whole_chapters_as_room_allows():
    sheet = summary.sheet(Edition(rulespec.load("cat-opoly"), Theme(), 480), aid=True)
    least, most = (" ".join(map(str, fitting.version(sheet, 250, room))) for room in (0, 2800))
    assert "See the rules for: " in least and "Build a cat house" in least
    assert "See the rules for" not in most
    assert all(f"{rule}. " in most for rule in ("Pay rent", "Mortgage a deed", "Pay a debt"))


@pytest.mark.parametrize("format_", FORMATS)
def test_a_text_is_printed_on_its_card_and_in_the_appendix(fair, format_):
    fair.edit("game.rules", "  effect: rule", "  effect: rule\n  flavour: text")
    fair.write(
        "prizes.csv", "id,name,points,effect,flavour\np1,Bear,1,tip,So *soft*\np2,Kite,2,tip,\n"
    )
    assert all("So *soft*" in fair.read(part, format_) for part in ("cards", "rules"))


def test_a_changed_cell_is_given_with_its_old_value(fair):
    fair.write("dear.rules", 'variant "Dear" of "game.rules":\n  set p3.points to 9\n')
    text = fair.print("changes", file="dear.rules").data.decode()
    assert "| Drum | Points | 3 | **9** |" in text and "Effect" not in text


def test_an_action_that_a_variant_uses_again_is_not_new(fair):
    fair.edit("game.rules", "    must draw\n", "    must draw\n    may rest\n")
    fair.edit("game.rules", "rule tip:", "action rest:\n  shuffle deck\n\nrule tip:")
    fair.write("lazy.rules", 'variant "Lazy" of "game.rules":\n  add to tip:\n    may rest\n')
    text = fair.read("changes", file="lazy.rules")
    assert "You may rest." in text and "(new)" not in text and "Drawing" not in text


def test_an_aid_with_room_says_what_the_cards_do(fair):
    assert "Tip. Take 1 coin from the bank." in fair.read("aid")


def test_the_key_to_a_card_gives_both_answers_of_a_yes_or_no(fair):
    fair.edit("game.rules", "  effect: rule\n", "  effect: rule\n  is_soft: yes or no\n")
    fair.write(
        "prizes.csv",
        "id,name,points,effect,is_soft\np1,Bear,1,tip,yes\np2,Kite,2,tip,no\np3,Drum,3,shrug,no\n",
    )
    assert "yes. Yes or no." in fair.read()


def test_a_position_parts_a_track_from_its_value(fair):
    fair.edit("game.rules", "place bank", "track first_player: Player = player_1\nplace bank")
    assert "first player: player 1" in fair.read()


def test_a_sample_round_ends_with_a_whole_move(fair):
    fair.write(
        "paint.rules",
        'game "Paint":\n  players 2\ntrack coats: 0 to 999 = 0\nwinner:\n  highest coats\n'
        "play:\n  take turns, at most 30 times:\n    must paint\n"
        "action paint:\n  add 1 to coats\n  choose inner in 1 to 2\n  add inner to coats\n"
        "  choose outer in 1 to 2\n  add outer to coats\n",
    )
    text = fair.read(file="paint.rules")
    assert text.count(": paint.") == text.count(": choose outer") == 6


def sheet(folder, change):
    (folder / "game.rules").write_text(
        f'variant "V" of "cat-opoly":\n  {change}\n', encoding="utf-8"
    )
    return print_game(rulespec.load(folder), "changes", "md").data.decode()


def test_a_new_case_is_shown_among_the_others(tmp_path):
    text = sheet(tmp_path, "add to deed.rent:\n    case rich, if pot > 99: 500")
    rows = [text.index(words) for words in ("is mortgaged", "500**", "Otherwise")]
    assert rows == sorted(rows)


def test_calling_a_cards_rule_changes_no_card(tmp_path):
    text = sheet(tmp_path, "add after turn:\n    do pay(10), if your.cash > 1500")
    assert "10 to the pot" in text and "Leave out" not in text and "(new)" not in text


def test_a_cards_rule_that_is_emptied_says_so(tmp_path):
    text = sheet(tmp_path, 'remove "collect: move amount from bank to your.cash"')
    assert "from the bank" in text and "Nothing happens" in text
