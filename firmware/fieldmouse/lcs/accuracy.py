"""Wilson's accuracy-based credit (XCS)."""

from ..native import const, micropython, object, ptr32

# From pool.py.
_ACTIONS = const(1)
_RATE_Q15 = const(7)
_TOLERANCE_Q15 = const(8)
_TAG = const(2)
_WORTH_Q20 = const(3)
_ERROR_Q20 = const(4)
_FITNESS_Q24 = const(5)
_NICHE = const(6)
_COPIES_MASK = const(0x3FFF)
_ONE_EXPERIENCE = const(1 << 20)
_MAX_EXPERIENCE = const(1023)
_SETTLED = const(12)

_MAX_WEIGHT_Q10 = const(7167)
_INACCURATE_Q15 = const(3277)  # alpha, 0.1


@micropython.viper
def predict(rule: ptr32, sums: ptr32, head: ptr32, matched: ptr32, count: int) -> object:
    """Write a pair for each action: its prediction in Q20, and its weight, which is 0 for none.

    A prediction is the matching rules' mean by fitness, of which a rule that is not settled and
    accurate counts a sixteenth. Rules past a total fitness of 7, where about 1 is usual, are left
    out: that keeps its sum within 2**18 * 2**13.
    """
    pool = int(rule)
    first = int(sums)
    tolerance_q20 = head[_TOLERANCE_Q15] << 5
    left = head[_ACTIONS]
    while left:
        left -= 1
        sums = ptr32((left << 3) + first)
        sums[0] = sums[1] = 0
    while count:
        count -= 1
        rule = ptr32((matched[count] << 2) + pool)
        sums = ptr32(((rule[_TAG] & 63) << 3) + first)
        if (sums[1] - _MAX_WEIGHT_Q10) >> 31:
            # The shift is 4 more if either difference is negative.
            doubt = ((rule[_TAG] >> 20) - (_SETTLED + 1)) | (tolerance_q20 - rule[_ERROR_Q20])
            weight_q10 = ((rule[_FITNESS_Q24] >> 14) >> ((doubt >> 31) & 4)) + 1
            sums[0] = (rule[_WORTH_Q20] >> 8) * weight_q10 + sums[0]
            sums[1] = sums[1] + weight_q10
    left = head[_ACTIONS]
    while left:
        left -= 1
        sums = ptr32((left << 3) + first)
        if sums[1]:
            sums[0] = (sums[0] >> 1) // sums[1] << 9


@micropython.viper
def reward_accuracy(
    rule: ptr32, head: ptr32, acting: ptr32, count: int, target_q20: int, shares: ptr32
) -> object:
    """Move an action set's predictions, errors, niche sizes and fitnesses. |target| < 64."""
    pool = int(rule)
    size_q4 = 0
    for i in range(count):
        size_q4 += (ptr32((acting[i] << 2) + pool)[_TAG] >> 2) & (_COPIES_MASK << 4)
    if size_q4 > 0xFFFF:
        size_q4 = 0xFFFF
    rate_q12 = (head[_RATE_Q15] + 4) >> 3
    least_q20 = 1 << 27
    for i in range(count):
        rule = ptr32((acting[i] << 2) + pool)
        if rule[_TAG] < _MAX_EXPERIENCE << 20:
            rule[_TAG] = rule[_TAG] + _ONE_EXPERIENCE
        step_q12 = rate_q12
        if (rule[_TAG] >> 20) * rate_q12 < 4096:  # a young rule takes the plain mean
            step_q12 = 4096 // (rule[_TAG] >> 20)
        # Differences are under 2**27, and are multiplied in halves.
        miss = target_q20 - rule[_WORTH_Q20]
        rule[_WORTH_Q20] = (
            (miss >> 12) * step_q12 + (((miss & 4095) * step_q12 + 2048) >> 12) + rule[_WORTH_Q20]
        )
        if rule[_TAG] >> 20 > 1:  # its first miss says nothing of the rule, only of its parents
            miss = (-miss if miss < 0 else miss) - rule[_ERROR_Q20]
            miss = (miss >> 12) * step_q12 + (((miss & 4095) * step_q12 + 2048) >> 12)
            rule[_ERROR_Q20] = miss + rule[_ERROR_Q20]
        miss = size_q4 - (rule[_NICHE] & 0xFFFF)
        rule[_NICHE] = ((miss * step_q12 + 2048) >> 12) + rule[_NICHE]
        if rule[_ERROR_Q20] < least_q20:
            least_q20 = rule[_ERROR_Q20]

    # Accuracy is 1 within the tolerance, and else alpha * (tolerance / error)**5. That can be far
    # too small for a word, so each is taken relative to the best in the set.
    tolerance_q20 = head[_TOLERANCE_Q15] << 5
    scale_q15 = _INACCURATE_Q15 if least_q20 <= tolerance_q20 else 32768
    if least_q20 < tolerance_q20:
        least_q20 = tolerance_q20
    shift = 0
    while least_q20 >> (15 + shift):
        shift += 1
    total_q15 = 0
    for i in range(count):
        rule = ptr32((acting[i] << 2) + pool)
        accuracy_q15 = 32768
        if rule[_ERROR_Q20] > least_q20:
            ratio_q15 = (least_q20 >> shift << 15) // (rule[_ERROR_Q20] >> shift)
            accuracy_q15 = (ratio_q15 * ratio_q15) >> 15
            accuracy_q15 = (((accuracy_q15 * accuracy_q15) >> 15) * ratio_q15) >> 15
            accuracy_q15 = (accuracy_q15 * scale_q15) >> 15
        shares[i] = ((rule[_TAG] >> 6) & _COPIES_MASK) * accuracy_q15
        total_q15 += shares[i]  # from 2**15, for the best, to 2**29
    shift = 0
    while total_q15 >> (16 + shift):
        shift += 1
    per_total_q30 = 0x3FFFFFFF // (total_q15 >> shift)
    for i in range(count):
        rule = ptr32((acting[i] << 2) + pool)
        miss = (((shares[i] >> shift) * per_total_q30) >> 6) - rule[_FITNESS_Q24]
        rule[_FITNESS_Q24] = (
            (miss >> 12) * rate_q12 + (((miss & 4095) * rate_q12 + 2048) >> 12) + rule[_FITNESS_Q24]
        )
