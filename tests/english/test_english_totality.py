"""Whatever the language accepts has tidy words: here, every valid case of its own tests."""

import re

import pytest

from english.wordings import checked, printed
from language.test_language import MARK, cases
from rulespec.english.wording import English

UNTIDY = re.compile(r"[\ufdd0-\ufdef{}]|\w_\w| [,.:]|\bNone\b(?! of)")
VALID = [case for case in cases() if not any(map(MARK.search, case.values[1]))]


@pytest.mark.slow
@pytest.mark.parametrize(("path", "lines"), VALID)
def test_a_case_of_the_language_has_words(path, lines):
    rules = checked("\n".join(lines), path=path)
    wording = English(rules)
    said = "\n".join([printed(rules), *(str(wording.passage(one)) for one in rules.examples)])
    assert not UNTIDY.search(said), said
