"""English grammar on plain strings: plurals, articles, verb forms and lists.

It knows no game and no rule. The word lists are in `lexicon`.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable

from rulespec.english import lexicon

_HUMP = re.compile(r"(?<=[^\W_A-Z])(?=[A-Z])")
_COMPOUND = re.compile(r"(?<=^a )(one) (time|off)(?= )")
_SINGULARS = {many: one for one, many in lexicon.PLURALS.items()}
_FOR_MANY = {"is": "are", "has": "have", "was": "were", "does": "do"}
_FOR_ONE = {many: one for one, many in _FOR_MANY.items()} | {"be": "is"}
_SMALL = "zero one two three four five six seven eight nine ten".split()  # noqa: SIM905
_ORDINALS = "zeroth first second third fourth fifth sixth seventh eighth ninth".split()  # noqa: SIM905


@functools.cache
def words(name: str) -> str:
    """`pet_shop` as "pet shop". A code such as `B04` keeps its capitals."""
    parts = name.replace("_", " ").split()
    text = " ".join(part.capitalize() if part in lexicon.PROPER else part for part in parts)
    return _COMPOUND.sub(r"\1-\2", text) or name


@functools.cache
def kind_words(name: str) -> str:
    """`CatHouse` as "cat house"."""
    return words(_HUMP.sub(" ", name).lower())


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def is_participle(word: str) -> bool:
    is_long = len(word) > 4 or word[:-1] in lexicon.VERBS
    is_regular = word.endswith("ed") and not word.endswith("eed") and is_long
    return is_regular or word in lexicon.PARTICIPLES - lexicon.VERBS


def is_agent(word: str) -> bool:
    """Whether a word on its own is a noun like "starter" or "traitor", and no adjective."""
    is_shaped = word.isalpha() and word.endswith(("er", "or", "ist")) and len(word) > 5
    return (is_shaped and word not in lexicon.NO_AGENTS) or word in lexicon.ROLES


def _split(noun: str) -> tuple[str, str, str]:
    """The word that takes the plural, with what stands before and after it."""
    parts = noun.split(" ")
    ends = (
        at
        for at, part in enumerate(parts)
        if at and (part in lexicon.AFTER_A_NOUN or (at == len(parts) - 1 and is_participle(part)))
    )
    at = next(ends, len(parts)) - 1
    return (
        "".join(f"{part} " for part in parts[:at]),
        parts[at],
        "".join(f" {part}" for part in parts[at + 1 :]),
    )


def head(noun: str) -> str:
    """The main word of a noun phrase: "events" in "events in force"."""
    return _split(noun)[1].lower()


def is_mass(noun: str) -> bool:
    """Whether the noun is measured and not counted, like "food"."""
    return head(noun) in lexicon.MASS


def is_plural(noun: str) -> bool:
    word = head(noun)
    if word in _SINGULARS:
        return True
    if word in lexicon.MASS or word in lexicon.PLURALS or word in lexicon.SINGULAR_IN_S:
        return False
    return len(word) > 2 and word.endswith("s") and not word.endswith(("ss", "us", "is", "'s"))


def _with_s(word: str) -> str:
    if word.endswith(("s", "x", "z", "ch", "sh")):
        return word + "es"
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + "s"


def _without_s(word: str) -> str:
    if word.endswith("ies") and len(word) > 4 and word[:-1] not in lexicon.SINGULAR_IN_IE:
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes", "zzes")):
        return word[:-2]
    if word.endswith("es") and word[:-2] in lexicon.SINGULAR_IN_S:
        return word[:-2]
    return word.removesuffix("s")


def plural(noun: str) -> str:
    before, word, after = _split(noun)
    low = word.lower()
    # Words of another script are left alone, since an English ending would only spoil them.
    foreign = not ("a" <= low[-1:] <= "\u024f")
    if foreign or low in lexicon.MASS or low in lexicon.UNCHANGED or is_plural(noun):
        return noun
    many = word[0] + lexicon.PLURALS[low][1:] if low in lexicon.PLURALS else _with_s(word)
    return before + many + after


def singular(noun: str) -> str:
    if not is_plural(noun):
        return noun
    before, word, after = _split(noun)
    low = word.lower()
    return (
        before + (word[0] + _SINGULARS[low][1:] if low in _SINGULARS else _without_s(word)) + after
    )


def article(text: str) -> str:
    """ "a" or "an", by the sound that the text starts with."""
    first = text.split(" ")[0]
    if re.match(r"[A-Z](\d|$)", first):
        return "an" if first[0] in "AEFHILMNORSX" else "a"
    low = first.lower()
    if re.match(r"8|1[18](\D|$)|h(our|onou?r|onest|eir)", low):
        return "an"
    if re.match(r"uni(t|on|q|f|c|v)|us[eu]|uti|ura|eu|ewe|one\b|once", low):
        return "a"
    return "an" if low[:1] in tuple("aeiouàáâäéèêíóöúα") else "a"


def a(noun: str) -> str:
    """ "a lure", "an orange", "food", "dice"."""
    return noun if is_mass(noun) or is_plural(noun) else f"{article(noun)} {noun}"


def digits(number: int) -> str:
    return f"{number:,}".replace("-", "\N{MINUS SIGN}")


def counted(count: int, noun: str) -> str:
    return f"{digits(count)} {singular(noun) if count == 1 else plural(noun)}"


def counted_word(after: str) -> str | None:
    """The plural in the words that follow a figure: "cards" in " extra cards each"."""
    for word in after.split(" ")[1:3] if after.startswith(" ") else ():
        word = word.rstrip(",.;:!")
        if word in lexicon.AFTER_A_NOUN | lexicon.DETERMINERS or not word:
            return None
        if is_plural(word) and word not in lexicon.AUXILIARIES:
            return word
    return None


def after_figure(figure: str, after: str) -> str:
    """The words that follow a figure, made singular if it is 1."""
    word = counted_word(after) if figure == "1" else None
    return after.replace(f" {word}", f" {singular(word)}", 1) if word else after


def small(number: int) -> str:
    """A number as a word, up to ten."""
    return _SMALL[number] if 0 <= number < len(_SMALL) else digits(number)


def ordinal(number: int) -> str:
    if 0 < number < len(_ORDINALS):
        return _ORDINALS[number]
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10)
    return f"{digits(number)}{ending or 'th'}"


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{digits(number)} times")


def listed(items: Iterable[str], word: str = "and") -> str:
    """ "a, b and c". Items with commas or conjunctions of their own are set further apart."""
    *first, last = [*items] or [""]
    if not first:
        return last
    if len(first) > 1 and any(", " in item for item in (*first, last)):
        return f"{'; '.join(first)}; {word} {last}"
    crowded = any(re.search(", | and | or ", item) for item in first)
    return f"{', '.join(first)}{',' if crowded else ''} {word} {last}"


def possessive(noun: str) -> str:
    known = {"you": "your", "it": "its", "they": "their", "them": "their"}
    return known.get(noun) or noun + ("'" if noun.endswith("s") and is_plural(noun) else "'s")


def for_one(verb: str) -> str:
    """A verb as it follows "it": "chooses", "has"."""
    if verb in lexicon.MODALS or verb in _FOR_MANY:
        return verb
    return _FOR_ONE.get(verb) or (verb + "es" if verb.endswith("o") else _with_s(verb))


def for_many(verb: str) -> str:
    """A verb that followed "it", as it follows "you" or "they"."""
    if verb in _FOR_MANY:
        return _FOR_MANY[verb]
    if not verb.endswith("s") or verb.endswith("ss"):
        return verb
    return verb[:-2] if verb.endswith("oes") else _without_s(verb)


def gerund(verb: str) -> str:
    if verb.endswith("ie"):
        return verb[:-2] + "ying"
    if verb.endswith("e") and not verb.endswith("ee") and verb != "be":
        return verb[:-1] + "ing"
    if re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", verb) or verb in lexicon.DOUBLING:
        return verb + verb[-1] + "ing"
    return verb + "ing"


def is_command(text: str) -> bool:
    """Whether the words can be said as an order: "play a lure", but not "free action"."""
    first, *rest = text.split(" ")
    is_noun = rest[:1] == ["of"] or (len(rest) == 1 and rest[0] in lexicon.KINDS_OF_MOVE)
    has_object = (
        rest[:1] in (["a"], ["an"], ["the"], ["your"]) and first not in lexicon.AFTER_A_NOUN
    )
    return has_object or (first in lexicon.VERBS and not is_noun)


def the(noun: str, plain: str | None = None) -> str:
    """ "the target", but "today" and "the amount at stake". `plain` is the noun without styles."""
    first = (plain or noun).split(" ")[0]
    if first == "the" or (plain or noun) in lexicon.NO_ARTICLE:
        return noun
    return f"the amount {noun}" if first in lexicon.PREPOSITIONS else f"the {noun}"


def is_finite(word: str) -> bool:
    """Whether the word is a verb that can follow a subject: "is", "threw", "stands"."""
    if word in lexicon.MODALS or word in lexicon.AUXILIARIES or word in lexicon.PAST:
        return True
    return word.endswith("s") and for_many(word) != word and for_many(word) in lexicon.VERBS


def negated(predicate: str) -> str | None:
    """ "is in Water" as "is not in Water", if the verb can be told."""
    verb, _, rest = predicate.partition(" ")
    following, _, after = rest.partition(" ")
    perfect = following.endswith("ed") or following in lexicon.PARTICIPLES
    if following == "not":
        return f"{verb} {after}"
    if verb == "can":
        start = "cannot"
    elif verb in ("has", "have") and not perfect:
        start = "does not have" if verb == "has" else "do not have"
    elif verb in lexicon.MODALS or verb in lexicon.AUXILIARIES:
        start = f"{verb} not"
    elif verb in lexicon.PAST:
        start = f"did not {lexicon.PAST[verb]}"
    elif is_finite(verb):
        start = f"does not {for_many(verb)}"
    else:
        return None
    return f"{start} {rest}".rstrip()


def could_be_command(text: str) -> bool:
    """Whether the name of an action can be an order, though its verb is not a known one."""
    first, *rest = text.split(" ")
    is_other = first in lexicon.ADJECTIVES | lexicon.DETERMINERS | lexicon.MASS
    has_ending = re.search("(al|ar|ic|ion|ing|ment|ness|ity|ous|ward|ed|[^s]s)$", first)
    is_noun = rest[:1] == ["of"] or bool(rest and rest[-1] in lexicon.KINDS_OF_MOVE)
    return first.isascii() and first.islower() and not (is_other or has_ending or is_noun)


def is_statement(text: str) -> bool:
    """Whether a sentence starts with its subject, and so is no order."""
    first = text.split(" ")[0]
    is_subject = first in lexicon.DETERMINERS or first in lexicon.SUBJECTS
    return is_subject or first.endswith("'s") or first[:1].isupper()
