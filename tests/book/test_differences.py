"""How a passage's edits are introduced."""

from rulespec.book import differences
from rulespec.book.document import paragraph
from rulespec.english.text import Listing, Paragraph, Ruling


class Keys:
    def say(self, key, **_):
        return key


def test_a_new_step_after_a_changed_one_has_its_own_lead():
    def steps(word, *more):
        inner = Listing(((paragraph(f"Draw {word} cards from the deck."),),), numbered=False)
        items = (paragraph("Roll."),), (paragraph("Do one of these:"), inner), *more
        return [Listing(items, numbered=True)]

    old = [*steps("two"), Ruling("Drawing is never optional.", None)]
    edits = differences.edits(Keys(), old, steps("six", (paragraph("Feed your cat."),)))
    leads = [str(one.sentences[0]) for one in edits if isinstance(one, Paragraph)]
    assert leads == ["replace", "add_last"]
