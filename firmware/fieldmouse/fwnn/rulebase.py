"""Layers 3 to 6 of the network: the rules that fire, and their values.

The table holds each rule's action values side by side, in Q22, from -128 to just under 128.
A *firing* lists the 2**inputs rules that a state can fire, as pairs of words: the rule's place in
the table, and its normalised strength in Q12. The strengths add up to exactly 1. Bit i of a
pair's number says whether the rule has input i's upper term.

Viper keeps a function's first two arguments in registers and optimises nothing, so these loops
walk those two pointers instead of indexing.
"""

from ..native import const, micropython, ptr32

_TERM = const(0)
_SHARE_Q12 = const(1)
_CONTRAST_Q11 = const(2)
_GRADE_WORDS = const(7)

VALUE_LIMIT_Q22 = const(1 << 29)


@micropython.viper
def fire(
    lower: ptr32, upper: ptr32, at: int, grade_at: int, inputs: int, terms: int, stride: int
) -> object:
    """Write a firing at word `at` of `lower`, from the grades at word `grade_at` of `upper`.

    `stride` is the number of table words to a rule.
    """
    grade = ptr32(int(upper) + (grade_at << 2))
    first = ptr32(int(lower) + (at << 2))
    first[0] = 0
    first[1] = 4096
    upper = ptr32(int(first) + 8)
    for i in range(inputs):
        # Each rule so far splits in two. With one term the upper half is a copy with no strength.
        share_q12 = grade[_SHARE_Q12]
        low_step = grade[_TERM] * stride
        high_step = low_step + stride if terms > 1 else 0
        lower = first
        left = 1 << i
        while left:
            upper[0] = lower[0] + high_step
            lower[0] = lower[0] + low_step
            upper[1] = (lower[1] * share_q12 + 2048) >> 12  # under 2**25
            lower[1] = lower[1] - upper[1]
            lower = ptr32(int(lower) + 8)
            upper = ptr32(int(upper) + 8)
            left -= 1
        stride *= terms
        grade = ptr32(int(grade) + 4 * _GRADE_WORDS)


@micropython.viper
def blend(rule: ptr32, table: ptr32, at: int, count: int, action: int) -> int:
    """The firing's Q-value for an action, in Q20 (equation 9)."""
    rule = ptr32(int(rule) + (at << 2))
    table = ptr32(int(table) + (action << 2))
    sum_q24 = 0
    while count:
        # Values cut to Q12 are in [-2**19, 2**19) and strengths total 2**12: the sum just fits.
        sum_q24 = (table[rule[0]] >> 10) * rule[1] + (table[rule[2]] >> 10) * rule[3] + sum_q24
        rule = ptr32(int(rule) + 16)
        count -= 2
    return sum_q24 >> 4


@micropython.viper
def reinforce(rule: ptr32, table: ptr32, at: int, count: int, action: int, step_q22: int) -> object:
    """Add step * strength to each rule's value for an action (equation 13). |step| <= 2**29."""
    rule = ptr32(int(rule) + (at << 2))
    table = ptr32(int(table) + (action << 2))
    shift = 12
    while (step_q22 + (1 << 18)) >> 19:  # keep its top 18 bits, so that a product is within 2**30
        step_q22 = (step_q22 + 1) >> 1
        shift -= 1
    half = (1 << shift) >> 1
    limit = VALUE_LIMIT_Q22
    while count:
        value_q22 = ((rule[1] * step_q22 + half) >> shift) + table[rule[0]]
        if (value_q22 + limit) >> 30:
            value_q22 = -limit if value_q22 < 0 else limit - 1
        table[rule[0]] = value_q22
        rule = ptr32(int(rule) + 8)
        count -= 1


@micropython.viper
def gather(copy: ptr32, rule: ptr32, at: int, count: int, table: ptr32, action: int) -> object:
    """Copy a firing, with each rule's place replaced by its value for an action, in Q11."""
    rule = ptr32(int(rule) + (at << 2))
    table = ptr32(int(table) + (action << 2))
    while count:
        copy[0] = table[rule[0]] >> 11
        copy[1] = rule[1]
        copy[2] = table[rule[2]] >> 11
        copy[3] = rule[3]
        copy = ptr32(int(copy) + 16)
        rule = ptr32(int(rule) + 16)
        count -= 2


@micropython.viper
def contrast(lower: ptr32, upper: ptr32, grade_at: int, inputs: int) -> object:
    """Fill in the grades at word `grade_at` of `upper`, using up the gathered firing `lower`.

    This undoes `fire`, last input first. What an input's split was worth is its contrast.
    """
    first = lower
    grade = ptr32(int(upper) + ((grade_at + inputs * _GRADE_WORDS) << 2))
    while inputs:
        inputs -= 1
        grade = ptr32(int(grade) - 4 * _GRADE_WORDS)
        share_q12 = grade[_SHARE_Q12]
        left = 1 << inputs
        lower = first
        upper = ptr32(int(first) + (left << 3))
        sum_q23 = 0
        while left:
            # A difference is under 2**19, and shares and total strength are at most 2**12.
            difference_q11 = upper[0] - lower[0]
            lower[0] = ((difference_q11 * share_q12 + 2048) >> 12) + lower[0]
            lower[1] = lower[1] + upper[1]
            sum_q23 = difference_q11 * lower[1] + sum_q23
            lower = ptr32(int(lower) + 8)
            upper = ptr32(int(upper) + 8)
            left -= 1
        grade[_CONTRAST_Q11] = (sum_q23 + 2048) >> 12


@micropython.viper
def in_range(table: ptr32, count: int) -> int:
    """Whether every value is one that `reinforce` could have left."""
    for i in range(count):
        if table[i] < -VALUE_LIMIT_Q22 or table[i] >= VALUE_LIMIT_Q22:
            return 0
    return 1
