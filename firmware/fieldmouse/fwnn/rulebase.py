"""Layers 3 to 6 of the network: the rules that fire, and their values.

The table has every rule's value for action 0, then for action 1, and so on, and one word of
padding. Input 0's term varies fastest. Values are in Q22, from -128 to just under 128.

A *firing* lists the rules that a state fires:

    action's offset | pair's share | place, strength | place, strength | ... | 0

An entry stands for the two words from byte `offset + place - 4` of the table, so no place is 0.
Normally these are the rules with input 0's lower and upper terms, and the entry's strength is
divided between them by the pair's share, which halves the list. Where each rule has an action
of its own, that share is 0 and every rule has an entry. Strengths are in Q12, and total exactly 1.

Viper keeps a function's first two arguments in registers, optimises nothing, and spends some 600
instructions on a call. So these functions are few, and walk those two pointers.
"""

from ..native import const, micropython, object, ptr32

# From wavelets.py.
_TERM = const(0)
_SHARE_Q12 = const(1)
_CONTRAST_Q11 = const(2)
_GRADE_WORDS = const(7)

VALUE_LIMIT_Q22 = const(1 << 29)


@micropython.viper
def fire(
    lower: ptr32, upper: ptr32, at: int, grade_at: int, inputs: int, terms: int, paired: int
) -> object:
    """Write a firing for action 0 at word `at` of `lower`, from the grades in `upper`."""
    grade = ptr32(int(upper) + (grade_at << 2))
    lower[at] = 0
    lower[at + 1] = grade[_SHARE_Q12] if paired else 0
    first = ptr32(int(lower) + (at << 2) + 8)
    lowest = 0
    for i in range(inputs - 1, -1, -1):
        lowest = lowest * terms + grade[i * _GRADE_WORDS + _TERM]
    first[0] = 4 * lowest + 4
    first[1] = 4096
    upper = ptr32(int(first) + 8)
    # With one term, the upper half of each split is a copy with no strength.
    stride = 0 if terms == 1 else 4 * terms if paired else 4
    for i in range(paired, inputs):
        share_q12 = grade[i * _GRADE_WORDS + _SHARE_Q12]
        lower = first
        left = 1 << (i - paired)
        while left:  # each entry so far splits in two
            upper[0] = lower[0] + stride
            upper[1] = (lower[1] * share_q12 + 2048) >> 12  # under 2**25
            lower[1] = lower[1] - upper[1]
            lower = ptr32(int(lower) + 8)
            upper = ptr32(int(upper) + 8)
            left -= 1
        stride *= terms
    upper[0] = 0


@micropython.viper
def blend(rule: ptr32, pair: ptr32, at: int, values: ptr32, actions: int, stride: int) -> object:
    """Write Q-values (equation 9) in Q20, for the firing's action and those `stride` bytes on.

    `pair` is the table.
    """
    table = int(pair) + rule[at] - 4
    share_q12 = rule[at + 1]
    first = ptr32(int(rule) + (at << 2) + 8)
    for action in range(actions):
        rule = first
        lower_q24 = upper_q24 = 0
        while rule[0]:
            # Values cut to Q12 are in [-2**19, 2**19) and strengths total 2**12: a sum just fits.
            pair = ptr32(rule[0] + table)
            lower_q24 = (pair[0] >> 10) * rule[1] + lower_q24
            upper_q24 = (pair[1] >> 10) * rule[1] + upper_q24
            rule = ptr32(int(rule) + 8)
        rise_q20 = (upper_q24 >> 4) - (lower_q24 >> 4)  # under 2**28, so multiply it in halves
        rise_q20 = (rise_q20 >> 12) * share_q12 + (((rise_q20 & 0xFFF) * share_q12 + 2048) >> 12)
        values[action] = (lower_q24 >> 4) + rise_q20
        table += stride


@micropython.viper
def reinforce(
    rule: ptr32, pair: ptr32, at: int, size: int, last: int, count: int, step_q22: int, decay: int
) -> object:
    """Add step * strength to the values of the firing at word `at`, and of those before it.

    `pair` is the table. The firings are `size` words each, in a ring whose last one starts at word
    `last`. From each of the `count` to the one before, the step shrinks by `decay`, in Q15.
    """
    ring = rule
    table = int(pair) - 4
    shift = 12
    while (step_q22 + (1 << 18)) >> 19:  # |step| <= 2**29: keep its top 18 bits
        step_q22 = (step_q22 + 1) >> 1
        shift -= 1
    half = (1 << shift) >> 1
    top_q22 = VALUE_LIMIT_Q22 - 1
    while count:
        # Each product is within 2**30.
        upper_step = (step_q22 * ring[at + 1] + 2048) >> 12
        lower_step = step_q22 - upper_step
        values = table + ring[at]
        rule = ptr32(int(ring) + (at << 2) + 8)
        while rule[0]:
            pair = ptr32(rule[0] + values)
            pair[0] = ((rule[1] * lower_step + half) >> shift) + pair[0]
            if (pair[0] + VALUE_LIMIT_Q22) >> 30:
                pair[0] = (pair[0] >> 31) ^ top_q22  # the limit on its own side
            pair[1] = ((rule[1] * upper_step + half) >> shift) + pair[1]
            if (pair[1] + VALUE_LIMIT_Q22) >> 30:
                pair[1] = (pair[1] >> 31) ^ top_q22
            rule = ptr32(int(rule) + 8)
        step_q22 = (step_q22 >> 15) * decay + (((step_q22 & 0x7FFF) * decay + 0x4000) >> 15)
        at = at - size if at else last
        count -= 1


@micropython.viper
def contrast(
    lower: ptr32, upper: ptr32, at: int, table: ptr32, grade: ptr32, grade_at: int, inputs: int
) -> object:
    """Fill in the contrasts of the grades behind the firing at word `at` of `upper`.

    This undoes `fire`, merging rules into the spare words `lower`. What an input's split was worth
    is its contrast. Values are cut to Q11, so a difference is under 2**19, and shares and total
    strength are at most 2**12.
    """
    first = lower
    grade = ptr32(int(grade) + (grade_at << 2))
    values = int(table) + upper[at] - 4
    share_q12 = upper[at + 1]
    upper = ptr32(int(upper) + (at << 2) + 8)
    sum_q23 = 0
    while upper[0]:
        pair = ptr32(upper[0] + values)
        lower[0] = pair[0] >> 11
        difference_q11 = (pair[1] >> 11) - lower[0]
        lower[0] = ((difference_q11 * share_q12) >> 12) + lower[0]
        lower[1] = upper[1]
        sum_q23 = difference_q11 * lower[1] + sum_q23
        lower = ptr32(int(lower) + 8)
        upper = ptr32(int(upper) + 8)
    grade[_CONTRAST_Q11] = (sum_q23 + 2048) >> 12  # replaced below if the list is not of pairs
    half = (int(lower) - int(first)) >> 4
    while half:
        inputs -= 1
        share_q12 = grade[inputs * _GRADE_WORDS + _SHARE_Q12]
        lower = first
        upper = ptr32(int(first) + (half << 3))
        sum_q23 = 0
        left = half
        while left:
            difference_q11 = upper[0] - lower[0]
            lower[0] = ((difference_q11 * share_q12) >> 12) + lower[0]
            lower[1] = lower[1] + upper[1]
            sum_q23 = difference_q11 * lower[1] + sum_q23
            lower = ptr32(int(lower) + 8)
            upper = ptr32(int(upper) + 8)
            left -= 1
        grade[inputs * _GRADE_WORDS + _CONTRAST_Q11] = (sum_q23 + 2048) >> 12
        half >>= 1


@micropython.viper
def in_range(table: ptr32, count: int) -> int:
    """Whether every value is one that `reinforce` could have left."""
    for i in range(count):
        if table[i] < -VALUE_LIMIT_Q22 or table[i] >= VALUE_LIMIT_Q22:
            return 0
    return 1
