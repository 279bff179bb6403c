"""Kernels for cards in places. Each does to a position just what `engine.cards.Table` does."""

from __future__ import annotations

from rulespec.native.context import Game
from rulespec.native.words import (
    Words,
    bit_count,
    clear,
    copy,
    inline_kernel,
    kernel,
    lowest_bit,
    nth_bit,
    rare_kernel,
)


@inline_kernel
def word_of(game: Game, card: int) -> int:
    return 0 if game.mask_words == 1 else card - game.first_card >> 6


@inline_kernel
def bit_of(game: Game, card: int) -> int:
    return 1 << (card - game.first_card & 63)


# ---- Questions


@inline_kernel
def count_in(game: Game, m: Words, mask: int) -> int:
    total = 0
    for word in range(game.mask_words):
        total += bit_count(m[mask + word])
    return total


@inline_kernel
def nth_in(game: Game, m: Words, mask: int, n: int) -> int:
    word = 0
    while game.mask_words > 1 and n >= bit_count(m[mask + word]):
        n -= bit_count(m[mask + word])
        word += 1
    return game.first_card + 64 * word + nth_bit(m[mask + word], n)


@kernel
def count_cards(game: Game, m: Words, place: int) -> int:
    return count_in(game, m, game.mask_at[place]) if game.mask_at[place] else 0


@kernel
def list_cards(game: Game, m: Words, place: int, out: Words) -> int:
    row = game.row_at[place]
    if not game.mask_at[place]:
        return 0
    if row:
        for at in range(m[row]):
            out[at] = m[row + 1 + at]
    mask = game.open_at[place] if row else game.mask_at[place]
    at = 0
    for word in range(game.mask_words):
        left = m[mask + word]
        while left:
            while row and out[at]:
                at += 1
            out[at] = game.first_card + 64 * word + lowest_bit(left)
            at += 1
            left &= left - 1
    return m[row] if row else at


@kernel
def card_at(game: Game, m: Words, place: int, index: int) -> int:
    row = game.row_at[place]
    if not row:
        return nth_in(game, m, game.mask_at[place], index)
    if m[row + 1 + index]:
        return m[row + 1 + index]
    below = 0
    for at in range(index):
        below += not m[row + 1 + at]
    return nth_in(game, m, game.open_at[place], below)


@kernel
def end_card(game: Game, m: Words, place: int, last: int) -> int:
    count = count_cards(game, m, place)
    return card_at(game, m, place, count - 1 if last else 0) if count else 0


@kernel
def slot_of(m: Words, row: int, card: int) -> int:
    """The address of a fixed card in its row."""
    at = row + 1
    while at < row + m[row] and m[at] != card:
        at += 1
    return at


@kernel
def rank_of(game: Game, m: Words, card: int) -> int:
    """Orders unseen cards by place, then by position. Those of an unordered place are equal."""
    place = m[game.where + card]
    position = 0
    while game.row_at[place] and card_at(game, m, place, position) != card:
        position += 1
    return (place << 32) + position


@kernel
def distinct(game: Game, m: Words, cards: Words, count: int, player: int, out: Words) -> int:
    """`out` has room for twice the count."""
    listed = 0
    unseen = 0
    for at in range(count):
        card = cards[at]
        if game.has_secrets and not m[game.seen + card] >> player - 1 & 1:
            unseen += 1
            continue
        place = m[game.where + card]
        earlier = listed
        if game.has_copies and game.first_copy[card]:
            earlier = listed if game.row_at[place] and game.hidden[place] else 0
        while earlier < listed:
            other = out[earlier]
            if game.twins[other] == game.twins[card] and m[game.where + other] == place:
                break
            earlier += 1
        if earlier == listed:
            out[listed] = card
            listed += 1
    if game.has_secrets and unseen:
        return add_unseen(game, m, cards, count, player, out, listed)
    return listed


@rare_kernel
def add_unseen(
    game: Game, m: Words, cards: Words, count: int, player: int, out: Words, known: int
) -> int:
    ranks = out + count
    listed = known
    for index in range(count):
        card = cards[index]
        if m[game.seen + card] >> player - 1 & 1:
            continue
        rank = rank_of(game, m, card)
        at = listed
        while at > known and ranks[at - 1] > rank:
            at -= 1
        if at == known or ranks[at - 1] != rank:
            copy(out + at + 1, out + at, listed - at)
            copy(ranks + at + 1, ranks + at, listed - at)
            out[at] = card
            ranks[at] = rank
            listed += 1
    return listed


# ---- Operations


@inline_kernel
def take_card(game: Game, m: Words, card: int, place: int, secretly: int) -> None:
    origin = m[game.where + card]
    row = game.row_at[origin]
    if row:
        top = row + m[row]
        if m[top] != card:
            close_gap(game, m, origin, card)
        m[top] = 0
        m[row] -= 1
    elif game.has_secrets and (secretly or game.has_copies) and game.hidden[origin]:
        leave(game, m, card, origin, place, secretly)
    m[game.mask_at[origin] + word_of(game, card)] ^= bit_of(game, card)


@kernel
def move_card(game: Game, m: Words, card: int, place: int, underneath: int, secretly: int) -> None:
    take_card(game, m, card, place, secretly)
    m[game.mask_at[place] + word_of(game, card)] |= bit_of(game, card)
    m[game.where + card] = place
    row = game.row_at[place]
    if row:
        length = m[row] + 1
        m[row] = length
        if underneath:
            copy(m + row + 2, m + row + 1, length - 1)
            length = 1
        m[row + length] = card
    if game.has_secrets:
        m[game.seen + card] |= game.viewers[place]


@rare_kernel
def close_gap(game: Game, m: Words, place: int, card: int) -> None:
    row = game.row_at[place]
    top = row + m[row]
    word = game.open_at[place] + word_of(game, card)
    if m[word] & bit_of(game, card):
        m[word] ^= bit_of(game, card)
        at = top
        while m[at]:
            at -= 1
    else:
        at = slot_of(m, row, card)
    for slot in range(at, top):
        m[slot] = m[slot + 1]


@kernel
def leave(game: Game, m: Words, card: int, origin: int, place: int, secretly: int) -> None:
    twin = game.first_copy[card] if game.has_copies else 0
    while twin:
        knowers = m[game.seen + twin] & ~m[game.seen + card]
        if knowers and m[game.where + twin] == origin:
            m[game.seen + twin] ^= knowers
            m[game.seen + card] |= knowers
            batch = m[game.batch + twin]
            m[game.batch + twin] = m[game.batch + card]
            m[game.batch + card] = batch
        twin = game.next_copy[twin]
    watchers = game.viewers[origin] | game.viewers[place]
    if secretly and watchers != game.everyone:
        mix(game, m, origin, watchers)


@rare_kernel
def mix(game: Game, m: Words, place: int, watchers: int) -> None:
    mask = game.mask_at[place]
    for word in range(game.mask_words if mask else 0):
        left = m[mask + word]
        while left:
            card = game.first_card + 64 * word + lowest_bit(left)
            left &= left - 1
            batch = m[game.batch + card]
            if batch != place and m[game.seen + card] != game.everyone:
                for other in range(game.first_card, game.end_card):
                    was = m[game.batch + other]
                    m[game.batch + other] = place if was == batch else was
            m[game.seen + card] &= watchers
            m[game.batch + card] = place


@kernel
def leave_for_swap(game: Game, m: Words, card: int, origin: int, place: int) -> int:
    """Gives the address of the card's slot, or 0 if its place has no order."""
    if game.row_at[origin]:
        return slot_of(m, game.row_at[origin], card)
    if game.has_secrets and game.hidden[origin] and origin != place:
        leave(game, m, card, origin, place, 1)
    return 0


@kernel
def arrive_by_swap(game: Game, m: Words, card: int, origin: int, place: int) -> None:
    m[game.mask_at[origin] + word_of(game, card)] ^= bit_of(game, card)
    m[game.mask_at[place] + word_of(game, card)] |= bit_of(game, card)
    m[game.where + card] = place
    if game.has_secrets:
        m[game.seen + card] |= game.viewers[place]


@kernel
def swap_cards(game: Game, m: Words, one: int, other: int) -> None:
    here = m[game.where + one]
    there = m[game.where + other]
    slot = leave_for_swap(game, m, one, here, there)
    other_slot = leave_for_swap(game, m, other, there, here)
    if slot:
        m[slot] = other
    if other_slot:
        m[other_slot] = one
    if here != there:
        arrive_by_swap(game, m, one, here, there)
        arrive_by_swap(game, m, other, there, here)


@kernel
def shuffle(game: Game, m: Words, place: int) -> None:
    if game.has_secrets and game.hidden[place]:
        mix(game, m, place, game.viewers[place])
    row = game.row_at[place]
    if row:
        clear(m + row + 1, m[row])
        copy(m + game.open_at[place], m + game.mask_at[place], game.mask_words)


@inline_kernel
def is_open_slot(game: Game, m: Words, place: int, index: int) -> int:
    row = game.row_at[place]
    return row != 0 and index >= 0 and index < m[row] and not m[row + 1 + index]


@inline_kernel
def count_open(game: Game, m: Words, place: int) -> int:
    return count_in(game, m, game.open_at[place])


@inline_kernel
def nth_open(game: Game, m: Words, place: int, n: int) -> int:
    return nth_in(game, m, game.open_at[place], n)


@inline_kernel
def fix(game: Game, m: Words, place: int, index: int, card: int) -> None:
    m[game.row_at[place] + 1 + index] = card
    m[game.open_at[place] + word_of(game, card)] ^= bit_of(game, card)
