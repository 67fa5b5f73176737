"""Layers 3 to 6 of the network: the rules that fire, and their values.

The table has every rule's value for action 0, then for action 1, and so on, and one word of
padding. Input 0's term varies fastest. Values are in Q22, from -128 to just under 128.

The rules that a state fires come in *cubes* of eight, which differ in the terms of the first three
inputs. A rule's strength is its cube's times its corner's, so a *firing* lists only those:

    action's offset | 8 corners' strengths | place, strength | place, strength | ... | 0

A cube starts at byte `offset + place - 4` of the table, so no place is 0, and its corners are four
pairs of neighbouring words. With fewer inputs the spare corners have no strength. Where each rule
has an action of its own, each has a cube to itself. Both lists are in Q12, and total exactly 1.

Viper keeps a function's first two arguments in registers, optimises nothing, and spends some 500
instructions on a call. So these functions are few, reuse those two arguments, and spell out the
corners, whose strengths `w0` to `w7` then need no pointer.
"""

from ..native import const, micropython, object, ptr32

# From wavelets.py.
_TERM = const(0)
_SHARE_Q12 = const(1)
_CONTRAST_Q11 = const(2)
_GRADE_WORDS = const(7)

# From episode.py.
_INPUTS = const(16)
_TERMS = const(17)
_CUBE_INPUTS = const(18)
_ACROSS_BYTES = const(19)
_OVER_BYTES = const(20)
_ACTION_BYTES = const(21)
_FIRING_WORDS = const(22)
_FIRST_FIRING = const(23)
_LAST_FIRING = const(24)
_NEWEST = const(25)
_SPARE = const(26)
_GRADES = const(27)
_TRACED = const(29)
_BEST_Q20 = const(30)
_VARIED = const(31)

CUBES = const(9)  # the word of a firing where they start
VALUE_LIMIT_Q22 = const(1 << 29)


@micropython.viper
def fire(lower: ptr32) -> object:
    """Write the spare firing of the episode `lower`, for action 0, from its latest grades."""
    upper = episode = lower
    terms = episode[_TERMS]
    grade = ptr32((episode[_GRADES] << 2) + int(episode))
    firing = ptr32((episode[_SPARE] << 2) + int(episode))
    lower = firing
    lower[0] = lower[2] = lower[3] = lower[4] = lower[5] = lower[6] = lower[7] = lower[8] = 0
    lower[1] = lower[CUBES + 1] = 4096
    lower[CUBES] = 4
    stride = 4 if terms > 1 else 0  # with one term, a split makes a copy with no strength
    place = 0
    first = ptr32(int(lower) + 4)
    upper = ptr32(int(lower) + 8)
    left = episode[_CUBE_INPUTS]
    while left:
        place = grade[_TERM] * stride + place
        lower = first
        end = int(upper)
        while int(lower) - end:  # each corner so far splits in two
            upper[0] = (lower[0] * grade[_SHARE_Q12] + 2048) >> 12  # under 2**25
            lower[0] = lower[0] - upper[0]
            lower = ptr32(int(lower) + 4)
            upper = ptr32(int(upper) + 4)
        grade = ptr32(int(grade) + 4 * _GRADE_WORDS)
        stride *= terms
        left -= 1

    first = ptr32(int(firing) + 4 * CUBES)
    upper = ptr32(int(first) + 8)
    first[0] = place + 4
    left = episode[_INPUTS] - episode[_CUBE_INPUTS]
    while left:
        place = grade[_TERM] * stride
        lower = first
        end = int(upper)
        while int(lower) - end:  # and so does each cube
            lower[0] = lower[0] + place
            upper[0] = lower[0] + stride
            upper[1] = (lower[1] * grade[_SHARE_Q12] + 2048) >> 12
            lower[1] = lower[1] - upper[1]
            lower = ptr32(int(lower) + 8)
            upper = ptr32(int(upper) + 8)
        grade = ptr32(int(grade) + 4 * _GRADE_WORDS)
        stride *= terms
        left -= 1
    upper[0] = 0


@micropython.viper
def blend(pair: ptr32, word: int, episode: ptr32) -> int:
    """Write the spare firing's Q-values (equation 9) for the first `word` actions of table `pair`.

    Returns the best action.
    """
    actions = word
    table = int(pair) - 4
    pair = ptr32((episode[_SPARE] << 2) + int(episode))
    first = ptr32(int(pair) + 4 * CUBES)
    w0 = pair[1]
    w1 = pair[2]
    w2 = pair[3]
    w3 = pair[4]
    w4 = pair[5]
    w5 = pair[6]
    w6 = pair[7]
    w7 = pair[8]
    across = episode[_ACROSS_BYTES]
    over = episode[_OVER_BYTES]
    action = winner = varied = 0
    while actions - action:
        q_q24 = 0
        cube = first
        word = cube[0]
        while word:
            # Values cut to Q12 are in [-2**19, 2**19) and strengths total 2**12: a sum just fits.
            # Rounding it up makes good the cuts.
            pair = ptr32(table + word)
            word = (pair[0] >> 10) * w0
            word = (pair[1] >> 10) * w1 + word
            pair = ptr32(across + int(pair))
            word = (pair[0] >> 10) * w2 + word
            word = (pair[1] >> 10) * w3 + word
            pair = ptr32(over + int(pair))
            word = (pair[0] >> 10) * w4 + word
            word = (pair[1] >> 10) * w5 + word
            pair = ptr32(across + int(pair))
            word = (pair[0] >> 10) * w6 + word
            q_q24 = (((pair[1] >> 10) * w7 + word + 4095) >> 12) * cube[1] + q_q24
            cube = ptr32(int(cube) + 8)
            word = cube[0]
        episode[action] = word = q_q24 >> 4
        if action:
            word = episode[_BEST_Q20] - word  # within 2**28
            varied = varied | word
        if word >> 31 or not action:
            winner = action
            episode[_BEST_Q20] = q_q24 >> 4
        table += episode[_ACTION_BYTES]
        action += 1
    episode[_VARIED] = varied
    return winner


@micropython.viper
def reinforce(pair: ptr32, word: int, episode: ptr32, decay_q15: int) -> object:
    """Add `word` * strength, in Q22, to the values in table `pair` of the newest firing.

    For each older one that has a trace, the step shrinks by `decay_q15`.
    """
    table = int(pair) - 4
    shift = 12
    while (word + (1 << 18)) >> 19:  # |step| <= 2**29: keep its top 18 bits
        word = (word + 1) >> 1
        shift -= 1
    step = word
    half = (1 << shift) >> 1
    limit_q22 = (word >> 31) ^ (VALUE_LIMIT_Q22 - 1)  # on the step's side
    across = episode[_ACROSS_BYTES]
    over = episode[_OVER_BYTES]
    at = episode[_NEWEST]
    left = episode[_TRACED]
    while left:
        pair = ptr32((at << 2) + int(episode))
        values = pair[0] + table
        w0 = pair[1]
        w1 = pair[2]
        w2 = pair[3]
        w3 = pair[4]
        w4 = pair[5]
        w5 = pair[6]
        w6 = pair[7]
        w7 = pair[8]
        cube = ptr32(int(pair) + 4 * CUBES)
        word = cube[0]
        while word:
            pair = ptr32(values + word)
            word = (cube[1] * step + 2048) >> 12  # each product is within 2**30
            pair[0] = ((w0 * word + half) >> shift) + pair[0]
            if (pair[0] + VALUE_LIMIT_Q22) >> 30:
                pair[0] = limit_q22
            pair[1] = ((w1 * word + half) >> shift) + pair[1]
            if (pair[1] + VALUE_LIMIT_Q22) >> 30:
                pair[1] = limit_q22
            if across:
                pair = ptr32(across + int(pair))
                pair[0] = ((w2 * word + half) >> shift) + pair[0]
                if (pair[0] + VALUE_LIMIT_Q22) >> 30:
                    pair[0] = limit_q22
                pair[1] = ((w3 * word + half) >> shift) + pair[1]
                if (pair[1] + VALUE_LIMIT_Q22) >> 30:
                    pair[1] = limit_q22
                pair = ptr32(over + int(pair))
                pair[0] = ((w4 * word + half) >> shift) + pair[0]
                if (pair[0] + VALUE_LIMIT_Q22) >> 30:
                    pair[0] = limit_q22
                pair[1] = ((w5 * word + half) >> shift) + pair[1]
                if (pair[1] + VALUE_LIMIT_Q22) >> 30:
                    pair[1] = limit_q22
                pair = ptr32(across + int(pair))
                pair[0] = ((w6 * word + half) >> shift) + pair[0]
                if (pair[0] + VALUE_LIMIT_Q22) >> 30:
                    pair[0] = limit_q22
                pair[1] = ((w7 * word + half) >> shift) + pair[1]
                if (pair[1] + VALUE_LIMIT_Q22) >> 30:
                    pair[1] = limit_q22
            cube = ptr32(int(cube) + 8)
            word = cube[0]
        step = (step >> 15) * decay_q15 + (((step & 0x7FFF) * decay_q15 + 0x4000) >> 15)
        at = episode[_LAST_FIRING] if at == episode[_FIRST_FIRING] else at - episode[_FIRING_WORDS]
        left -= 1


@micropython.viper
def contrast(pair: ptr32, word: int, episode: ptr32, spare: ptr32, grade_at: int) -> int:
    """Q in Q20 of the firing at `word`, from table `pair`. Fills in its grades' contrasts too.

    This undoes `fire`. It sums the values by corner and by cube, into two lists of value and
    strength in `spare`, and merges each by halves. What an input's split was worth is its contrast.
    """
    firing = ptr32((word << 2) + int(episode))
    values = firing[0] + int(pair) - 4
    pair = firing
    w0 = spare[1] = pair[1]
    w1 = spare[3] = pair[2]
    w2 = spare[5] = pair[3]
    w3 = spare[7] = pair[4]
    w4 = spare[9] = pair[5]
    w5 = spare[11] = pair[6]
    w6 = spare[13] = pair[7]
    w7 = spare[15] = pair[8]
    across = episode[_ACROSS_BYTES]
    over = episode[_OVER_BYTES]
    q_q24 = sum0 = sum1 = sum2 = sum3 = sum4 = sum5 = sum6 = sum7 = 0
    cube = ptr32(int(pair) + 4 * CUBES)
    upper = lower = ptr32(int(spare) + 64)
    while cube[0]:
        # As in `blend`, each sum just fits.
        pair = ptr32(cube[0] + values)
        strength = upper[1] = cube[1]
        word = pair[0] >> 10
        sum0 = strength * word + sum0
        row = w0 * word
        word = pair[1] >> 10
        sum1 = strength * word + sum1
        row = w1 * word + row
        if across:
            pair = ptr32(across + int(pair))
            word = pair[0] >> 10
            sum2 = strength * word + sum2
            row = w2 * word + row
            word = pair[1] >> 10
            sum3 = strength * word + sum3
            row = w3 * word + row
            pair = ptr32(over + int(pair))
            word = pair[0] >> 10
            sum4 = strength * word + sum4
            row = w4 * word + row
            word = pair[1] >> 10
            sum5 = strength * word + sum5
            row = w5 * word + row
            pair = ptr32(across + int(pair))
            word = pair[0] >> 10
            sum6 = strength * word + sum6
            row = w6 * word + row
            word = pair[1] >> 10
            sum7 = strength * word + sum7
            row = w7 * word + row
        word = (row + 4095) >> 12
        q_q24 = strength * word + q_q24
        upper[0] = word >> 1
        upper = ptr32(int(upper) + 8)
        cube = ptr32(int(cube) + 8)
    pair = spare
    pair[0] = sum0 >> 13
    pair[2] = sum1 >> 13
    pair[4] = sum2 >> 13
    pair[6] = sum3 >> 13
    pair[8] = sum4 >> 13
    pair[10] = sum5 >> 13
    pair[12] = sum6 >> 13
    pair[14] = sum7 >> 13

    # The lists' values are in Q11, so a difference is under 2**19.
    left = episode[_INPUTS]
    grade = ptr32(((left * _GRADE_WORDS + grade_at) << 2) + int(episode))
    end = int(upper)
    while left:
        if not left - episode[_CUBE_INPUTS]:
            lower = spare
            end = (8 << left) + int(spare)
        grade = ptr32(int(grade) - 4 * _GRADE_WORDS)
        end = ((end - int(lower)) >> 1) + int(lower)
        upper = ptr32(end)
        pair = lower
        sum_q23 = 2048
        while end - int(pair):
            word = upper[0] - pair[0]
            pair[0] = ((grade[_SHARE_Q12] * word) >> 12) + pair[0]
            pair[1] = pair[1] + upper[1]
            sum_q23 = pair[1] * word + sum_q23
            pair = ptr32(int(pair) + 8)
            upper = ptr32(int(upper) + 8)
        grade[_CONTRAST_Q11] = sum_q23 >> 12
        left -= 1
    return q_q24 >> 4


@micropython.viper
def in_range(table: ptr32, count: int) -> int:
    """Whether every value is one that `reinforce` could have left."""
    while count:
        count -= 1
        if (table[count] >> 29) + 1 >> 1:
            return 0
    return 1
