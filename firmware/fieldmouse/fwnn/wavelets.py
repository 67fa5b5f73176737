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
def read(
    grade: ptr32, knots: ptr32, at: int, state: ptr32, inputs: int, terms: int, tuning: int
) -> object:
    """Write a grade for each input, from word `at` on. Levers are filled in only if `tuning`."""
    grade = ptr32(int(grade) + (at << 2))
    last = 2 * terms - 1
    for i in range(inputs):
        s_q12 = state[i]
        if s_q12 < 0:
            s_q12 = 0
        elif s_q12 > _ONE:
            s_q12 = _ONE
        s_q28 = s_q12 << 16
        k = 2  # the lower term's right knot; k - 1 is the upper term's left one
        while k < last - 1 and knots[k] <= s_q28:
            k += 2
        grade[_TERM] = (k >> 1) - 1
        grade[_LEVERS_Q9] = grade[_LEVERS_Q9 + 1] = 0
        grade[_LEVERS_Q9 + 2] = grade[_LEVERS_Q9 + 3] = 0
        if last == 1 or s_q28 <= knots[k - 1]:
            grade[_SHARE_Q12] = 0
        elif s_q28 >= knots[k]:
            grade[_SHARE_Q12] = _ONE
        else:
            # Knots lie within -2..3, and a lobe is 1/12 to 3 wide.
            left_q14 = knots[k - 3 if k > 2 else 0] >> 14
            right_q14 = knots[k] >> 14
            sum_q15 = 0
            mu_q15 = 0
            lever = _LEVERS_Q9
            while lever < GRADE_WORDS:
                width_q14 = right_q14 - left_q14
                # s is inside the lobe, so the dividend is at most 3 * 2**29, and |x| <= 1.
                x_q15 = ((((s_q12 << 2) - left_q14) << 15) // width_q14 << 1) - 32768
                xx_q15 = (x_q15 * x_q15) >> 15
                # exp(-x * x / 2) as a cubic in x * x, within 4e-5.
                bell_q15 = 4019 - ((542 * xx_q15) >> 15)
                bell_q15 = 16371 - ((bell_q15 * xx_q15) >> 15)
                bell_q15 = 32768 - ((bell_q15 * xx_q15) >> 15)
                mu_q15 = ((32768 - xx_q15) * bell_q15) >> 15
                sum_q15 += mu_q15
                if tuning:
                    # A step (g * s, -g) in (alpha, b) moves a knot by -g * (1 + knot * s) / alpha.
                    # -psi' = x * (3 - x * x) * bell: the products are under 2**28, and 2**30.
                    slope_q14 = (((x_q15 * ((98304 - xx_q15) >> 3)) >> 13) * bell_q15) >> 15
                    slope_q12 = (slope_q14 * width_q14) >> 17  # times 1 / alpha: under 2.1
                    grade[lever] = (slope_q12 * (_ONE + ((left_q14 * s_q12) >> 14))) >> 12
                    grade[lever + 1] = (slope_q12 * (_ONE + ((right_q14 * s_q12) >> 14))) >> 12
                left_q14 = knots[k - 1] >> 14
                right_q14 = knots[k + 2 if k + 2 < last else last] >> 14
                lever += 2
            # Neighbours overlap by a quarter span or more, which keeps their sum above 1/14.
            share_q12 = ((mu_q15 << 12) + (sum_q15 >> 1)) // sum_q15
            grade[_SHARE_Q12] = share_q12
            if tuning:
                # Times d share / d membership. A lever is then under 50, so these are under 2**30.
                per_sum_q12 = (1 << 27) // sum_q15
                lower_q12 = -((share_q12 * per_sum_q12) >> 12)
                upper_q12 = per_sum_q12 + lower_q12
                grade[_LEVERS_Q9] = (grade[_LEVERS_Q9] * lower_q12 + 0x4000) >> 15
                grade[_LEVERS_Q9 + 1] = (grade[_LEVERS_Q9 + 1] * lower_q12 + 0x4000) >> 15
                grade[_LEVERS_Q9 + 2] = (grade[_LEVERS_Q9 + 2] * upper_q12 + 0x4000) >> 15
                grade[_LEVERS_Q9 + 3] = (grade[_LEVERS_Q9 + 3] * upper_q12 + 0x4000) >> 15
        grade = ptr32(int(grade) + 4 * GRADE_WORDS)
        knots = ptr32(int(knots) + (terms << 3))


@micropython.viper
def tune(grade: ptr32, knots: ptr32, at: int, inputs: int, terms: int, error_q27: int) -> object:
    """Move the knots by error * dQ/d(alpha, b), from the grades at word `at`. |error| <= 4."""
    grade = ptr32(int(grade) + (at << 2))
    last = 2 * terms - 1
    gap_q28 = _ONE_Q28 // (4 * (terms - 1))
    for _ in range(inputs):
        contrast_q11 = grade[_CONTRAST_Q11]
        if contrast_q11 > _MAX_CONTRAST_Q11:
            contrast_q11 = _MAX_CONTRAST_Q11
        elif contrast_q11 < -_MAX_CONTRAST_Q11:
            contrast_q11 = -_MAX_CONTRAST_Q11
        # In two halves, of at most 2**16 * 2**13 and 2**13 * 2**13.
        pull_q25 = (error_q27 >> 13) * contrast_q11
        pull_q25 += ((error_q27 & 0x1FFF) * contrast_q11 + 0x1000) >> 13
        if pull_q25 > _MAX_PULL_Q25:
            pull_q25 = _MAX_PULL_Q25
        elif pull_q25 < -_MAX_PULL_Q25:
            pull_q25 = -_MAX_PULL_Q25
        lever = 0
        while lever < 4:
            step_q28 = (pull_q25 * grade[_LEVERS_Q9 + lever] + 32) >> 6  # under 2**15 * 2**15
            if step_q28:
                # Left and right of the lower term, then of the upper.
                k = 2 * (grade[_TERM] + (lever >> 1)) - 1 + 3 * (lever & 1)
                if k <= 0:
                    k = 0
                    low_q28 = -8 * gap_q28
                    high_q28 = -gap_q28
                elif k >= last:
                    k = last
                    low_q28 = _ONE_Q28 + gap_q28
                    high_q28 = _ONE_Q28 + 8 * gap_q28
                elif k & 1:
                    low_q28 = knots[k - 1] if k > 1 else 0
                    high_q28 = knots[k + 1] - gap_q28
                else:
                    low_q28 = knots[k - 1] + gap_q28
                    high_q28 = knots[k + 1] if k + 1 < last else _ONE_Q28
                knot_q28 = knots[k] + step_q28
                if knot_q28 < low_q28:
                    knot_q28 = low_q28
                elif knot_q28 > high_q28:
                    knot_q28 = high_q28
                knots[k] = knot_q28
            lever += 1
        grade = ptr32(int(grade) + 4 * GRADE_WORDS)
        knots = ptr32(int(knots) + (terms << 3))
