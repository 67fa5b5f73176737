"""Layer 2 of the network: Marr wavelet memberships, and the tuning of their shapes.

A term is the positive lobe of psi(alpha * s - b). It is stored as the two points where it reaches
zero, (b - 1) / alpha and (b + 1) / alpha, in Q28. An input's 2 * terms points, its *knots*, stay
in this order:

    left 0 < left 1 < right 0 <= left 2 < right 1 <= left 3 ... < right of the last

so every state has a term and never more than two. Reading an input gives a *grade*: the lower
of those two terms, and the upper one's share of their summed memberships.
"""

from ..native import const, micropython, object, ptr32

_ONE = const(4096)
_ONE_Q28 = const(1 << 28)

# A grade.
_TERM = const(0)
_SHARE_Q12 = const(1)
_CONTRAST_Q11 = const(2)  # Q with the upper term alone, less Q with the lower alone
_LEVERS_Q9 = const(3)  # how far the two terms' four knots move for a unit pull
GRADE_WORDS = const(7)

# From episode.py.
_INPUTS = const(16)
_TERMS = const(17)
_GRADES = const(27)
_TUNING = const(32)

_MAX_CONTRAST_Q11 = const(4 << 11)
_MAX_PULL_Q25 = const(1 << 15)  # 1/1024: one surprise cannot throw a lobe far


def spread(knots: object, inputs: int, terms: int) -> None:
    """Space the terms evenly, each reaching to its neighbours' centres."""
    spans = max(terms - 1, 1)
    for k in range(2 * terms):
        place = -1 if k == 0 else spans + 1 if k == 2 * terms - 1 else k // 2
        for i in range(inputs):
            knots[2 * terms * i + k] = place * _ONE_Q28 // spans


def in_order(knots: object, inputs: int, terms: int) -> bool:
    """Whether these are knots that `tune` could have left. `read` divides by zero on others."""
    gap = _ONE_Q28 // (4 * max(terms - 1, 1))
    for first in range(0, 2 * terms * inputs, 2 * terms):
        chain = [int(knot) for knot in knots[first : first + 2 * terms]]
        if not (gap <= -chain[0] <= 8 * gap and gap <= chain[-1] - _ONE_Q28 <= 8 * gap):
            return False
        chain[0], chain[-1] = 0, _ONE_Q28
        if any(chain[k + 1] - chain[k] < gap * (k & 1) for k in range(2 * terms - 1)):
            return False
    return True


@micropython.viper
def read(knot: ptr32, x_q15: int, episode: ptr32, state: ptr32) -> object:
    """Write the episode's latest grades, from the knots. Levers are filled in only if tuning.

    The second argument is there to give its name a register.
    """
    grade = ptr32((episode[_GRADES] << 2) + int(episode))
    chain = knot
    tuning = episode[_TUNING]
    top = episode[_TERMS] - 2  # the highest term that can be the lower one
    left = episode[_INPUTS]
    while left:
        s_q12 = state[0]
        if s_q12 >> 12:
            s_q12 = 0 if s_q12 >> 31 else _ONE
        s_q28 = s_q12 << 16
        knot = chain  # to be moved on until knot[1] and knot[2] are the two terms' inner knots
        first_q14 = knot[0] >> 14
        term = 0
        while (term - top) >> 31 and not (s_q28 - knot[2]) >> 31:
            first_q14 = knot[1] >> 14
            knot = ptr32(int(knot) + 8)
            term += 1
        grade[_TERM] = term
        if top >> 31 or (s_q28 - 1 - knot[1] | knot[2] - 1 - s_q28) >> 31:  # one term alone
            grade[_SHARE_Q12] = 0 if top < 0 or s_q28 <= knot[1] else _ONE
            grade[_LEVERS_Q9] = grade[_LEVERS_Q9 + 1] = 0
            grade[_LEVERS_Q9 + 2] = grade[_LEVERS_Q9 + 3] = 0
        else:
            # Knots lie within -2..3, and a lobe is 1/12 to 3 wide.
            last_q14 = (knot[4] if top - term else knot[3]) >> 14
            left_q14 = first_q14
            width_q14 = (knot[2] >> 14) - left_q14
            lower_q15 = -1
            lower_slope_q12 = slope_q12 = 0
            while True:  # for the lower term, and then the upper
                # s is inside the lobe, so the dividend is at most 3 * 2**29, and |x| <= 1.
                x_q15 = ((((s_q12 << 2) - left_q14) << 15) // width_q14 << 1) - 32768
                xx_q15 = (x_q15 * x_q15) >> 15
                # exp(-x * x / 2) as a cubic in x * x, within 4e-5.
                bell_q15 = (((((xx_q15 * 542) >> 15) - 4019) * xx_q15 + 0x7FFF) >> 15) + 16371
                bell_q15 = 32768 - ((bell_q15 * xx_q15) >> 15)
                mu_q15 = ((32768 - xx_q15) * bell_q15) >> 15
                if tuning:
                    # -psi' = x * (3 - x * x) * bell: the products are under 2**28, and 2**30.
                    lower_slope_q12 = slope_q12
                    x_q15 = (((((98304 - xx_q15) >> 3) * x_q15) >> 13) * bell_q15) >> 15
                    slope_q12 = (width_q14 * x_q15) >> 17  # times 1 / alpha: under 2.1
                if not lower_q15 >> 31:
                    break
                lower_q15 = mu_q15
                left_q14 = knot[1] >> 14
                width_q14 = last_q14 - left_q14
            # Neighbours overlap by a quarter span or more, which keeps their sum above 1/14.
            x_q15 = lower_q15 + mu_q15
            per_sum_q15 = ((x_q15 >> 1) + 0x3FFFFFFF) // x_q15
            grade[_SHARE_Q12] = share_q12 = (mu_q15 * per_sum_q15 + (1 << 17)) >> 18
            if tuning:
                # A step (g * s, -g) in (alpha, b) moves a knot by -g * (1 + knot * s) / alpha.
                # Times d share / d membership a lever is under 50, so these are under 2**30.
                lower_q12 = ((per_sum_q15 >> 3) * -share_q12) >> 12
                x_q15 = (lower_slope_q12 * lower_q12) >> 12
                grade[_LEVERS_Q9] = ((((first_q14 * s_q12) >> 14) + _ONE) * x_q15 + 0x4000) >> 15
                grade[_LEVERS_Q9 + 1] = (
                    ((((knot[2] >> 14) * s_q12) >> 14) + _ONE) * x_q15 + 0x4000
                ) >> 15
                x_q15 = (((per_sum_q15 >> 3) + lower_q12) * slope_q12) >> 12
                grade[_LEVERS_Q9 + 2] = ((((left_q14 * s_q12) >> 14) + _ONE) * x_q15 + 0x4000) >> 15
                grade[_LEVERS_Q9 + 3] = ((((last_q14 * s_q12) >> 14) + _ONE) * x_q15 + 0x4000) >> 15
        grade = ptr32(int(grade) + 4 * GRADE_WORDS)
        chain = ptr32((episode[_TERMS] << 3) + int(chain))
        state = ptr32(int(state) + 4)
        left -= 1


@micropython.viper
def tune(knot: ptr32, word: int, episode: ptr32, error_q27: int) -> object:
    """Move the knots by error * dQ/d(alpha, b), from the grades at `word`. |error| <= 4."""
    grade = ptr32((word << 2) + int(episode))
    chain = int(knot) - 8
    top = episode[_TERMS] - 1
    gap_q28 = (_ONE_Q28 >> 2) // top
    high_q14 = error_q27 >> 13
    low_q27 = error_q27 & 0x1FFF
    left = episode[_INPUTS]
    while left:
        word = grade[_CONTRAST_Q11]
        if (word + _MAX_CONTRAST_Q11) >> 14:
            word = -_MAX_CONTRAST_Q11 if word >> 31 else _MAX_CONTRAST_Q11
        # In two halves, of at most 2**13 * 2**13 and 2**16 * 2**13.
        pull_q25 = ((low_q27 * word + 0x1000) >> 13) + high_q14 * word
        if (pull_q25 + _MAX_PULL_Q25) >> 16:
            pull_q25 = -_MAX_PULL_Q25 if pull_q25 >> 31 else _MAX_PULL_Q25
        term = grade[_TERM]
        lever = ptr32(int(grade) + 4 * _LEVERS_Q9)
        grade = ptr32(int(grade) + 4 * GRADE_WORDS)
        while int(grade) - int(lever):  # the lower term, and then the upper
            # Its left knot is knot[1] and its right one knot[4], unless they end the chain. Only
            # the neighbour that a knot moves towards can stop it. A step is under 2**15 * 2**15.
            knot = ptr32((term << 3) + chain)
            word = (lever[0] * pull_q25 + 32) >> 6
            if not term:
                word = knot[2] + word
                if (-gap_q28 - word | (gap_q28 << 3) + word) >> 31:
                    word = -gap_q28 if word >= -gap_q28 else -(gap_q28 << 3)
                knot[2] = word
            elif word >> 31:
                low_q28 = knot[0] if term - 1 else 0
                word = knot[1] + word
                knot[1] = low_q28 if (word - low_q28) >> 31 else word
            else:
                word = knot[1] + word
                knot[1] = knot[2] - gap_q28 if (knot[2] - word - gap_q28) >> 31 else word
            word = (lever[1] * pull_q25 + 32) >> 6
            if not top - term:
                word = knot[3] + word - _ONE_Q28
                if (word - gap_q28 | (gap_q28 << 3) - word) >> 31:
                    word = gap_q28 if word < gap_q28 else gap_q28 << 3
                knot[3] = word + _ONE_Q28
            elif word >> 31:
                word = knot[4] + word
                knot[4] = knot[3] + gap_q28 if (word - knot[3] - gap_q28) >> 31 else word
            else:
                high_q28 = knot[5] if top - term - 1 else _ONE_Q28
                word = knot[4] + word
                knot[4] = high_q28 if (high_q28 - word) >> 31 else word
            lever = ptr32(int(lever) + 8)
            term += 1
        chain = (episode[_TERMS] << 3) + chain
        left -= 1
