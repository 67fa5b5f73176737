"""Wilson's accuracy-based credit (XCS)."""

from ..native import const, micropython, object, ptr32

# From pool.py.
_RATE_Q15 = const(7)
_TOLERANCE_Q15 = const(8)
_CARE = const(0)
_VALUE = const(1)
_TAG = const(2)
_WORTH_Q20 = const(3)
_ERROR_Q20 = const(4)
_FITNESS_Q24 = const(5)
_NICHE = const(6)
_RULE_WORDS = const(7)
_COPIES_MASK = const(0x3FFF)
_ONE_EXPERIENCE = const(1 << 20)
_MAX_EXPERIENCE = const(1023)
_SETTLED = const(12)

_SETTLED_TAG = const((_SETTLED + 1) << 20)
_MAX_WEIGHT_Q10 = const(7167)
_INACCURATE_Q15 = const(3277)  # alpha, 0.1


@micropython.viper
def predict(rule: ptr32, message: int, sums: ptr32, head: ptr32, matched: ptr32) -> int:
    """List the rules that match, and return how many do. For each action, add up their worths
    in Q12 by their weights, and the weights.

    A rule weighs its fitness, or a sixteenth of that unless it is settled and accurate. Rules past
    a total fitness of 7, where about 1 is usual, are left out: so a sum is within 2**18 * 2**13.
    """
    pool = int(rule)
    first = int(sums)
    listed = int(matched)
    tolerance_q20 = head[_TOLERANCE_Q15] << 5
    while True:
        while (rule[_CARE] & message) ^ rule[_VALUE]:
            rule = ptr32(int(rule) + 4 * _RULE_WORDS)
        if not rule[_TAG]:
            return (int(matched) - listed) >> 2
        matched = ptr32(int(matched) + 4)
        matched[0] = int(rule) - pool
        sums = ptr32((rule[_TAG] & 63) * 12 + first)
        if (sums[1] - _MAX_WEIGHT_Q10) >> 31:
            if (tolerance_q20 - rule[_ERROR_Q20]) >> 31 or (rule[_TAG] - _SETTLED_TAG) >> 31:
                weight_q10 = (rule[_FITNESS_Q24] >> 18) + 1
            else:
                weight_q10 = (rule[_FITNESS_Q24] >> 14) + 1
            sums[0] = (rule[_WORTH_Q20] >> 8) * weight_q10 + sums[0]
            sums[1] = sums[1] + weight_q10
        rule = ptr32(int(rule) + 4 * _RULE_WORDS)


@micropython.viper
def reward_accuracy(
    rule: ptr32, i: int, head: ptr32, acting: ptr32, target_q20: int, shares: ptr32
) -> object:
    """Move the predictions, errors, niche sizes and fitnesses of `i` rules. |target| < 64."""
    pool = int(rule)
    count = i
    size_q4 = 0
    while i:
        i -= 1
        copies = (ptr32((acting[i] << 2) + pool)[_TAG] >> 6) & _COPIES_MASK
        shares[i] = copies
        size_q4 = (copies << 4) + size_q4
    if size_q4 >> 16:
        size_q4 = 0xFFFF
    rate_q12 = (head[_RATE_Q15] + 4) >> 3
    least_q20 = 1 << 27
    i = count
    while i:
        i -= 1
        rule = ptr32((acting[i] << 2) + pool)
        experience = (rule[_TAG] >> 20) + 1
        if experience >> 10:
            experience = _MAX_EXPERIENCE
        else:
            rule[_TAG] = rule[_TAG] + _ONE_EXPERIENCE
        step_q12 = rate_q12
        if not (experience * rate_q12) >> 12:  # a young rule takes the plain mean
            step_q12 = 4096 // experience
        # Differences are under 2**27, and are multiplied in halves.
        miss = target_q20 - rule[_WORTH_Q20]
        moved = (((miss & 4095) * step_q12 + 2048) >> 12) + rule[_WORTH_Q20]
        rule[_WORTH_Q20] = (miss >> 12) * step_q12 + moved
        if experience >> 1:  # its first miss says nothing of the rule, only of its parents
            miss = ((miss >> 31) | 1) * miss - rule[_ERROR_Q20]
            moved = (((miss & 4095) * step_q12 + 2048) >> 12) + rule[_ERROR_Q20]
            rule[_ERROR_Q20] = (miss >> 12) * step_q12 + moved
        miss = size_q4 - (rule[_NICHE] & 0xFFFF)
        rule[_NICHE] = ((miss * step_q12 + 2048) >> 12) + rule[_NICHE]
        if (rule[_ERROR_Q20] - least_q20) >> 31:
            least_q20 = rule[_ERROR_Q20]

    # Accuracy is 1 within the tolerance, and else alpha * (tolerance / error)**5. That can be far
    # too small for a word, so each is taken relative to the best in the set.
    tolerance_q20 = head[_TOLERANCE_Q15] << 5
    scale_q15 = _INACCURATE_Q15 if least_q20 <= tolerance_q20 else 32768
    if least_q20 < tolerance_q20:
        least_q20 = tolerance_q20
    shift = 0
    while least_q20 >> 15 >> shift:
        shift += 1
    least_q15 = least_q20 >> shift << 15
    total_q15 = 0
    i = count
    while i:
        i -= 1
        error_q20 = ptr32((acting[i] << 2) + pool)[_ERROR_Q20]
        if (least_q20 - error_q20) >> 31:
            ratio_q15 = least_q15 // (error_q20 >> shift)
            square_q15 = (ratio_q15 * ratio_q15) >> 15
            fifth_q15 = (((square_q15 * square_q15) >> 15) * ratio_q15) >> 15
            share_q15 = ((fifth_q15 * scale_q15) >> 15) * shares[i]
        else:
            share_q15 = shares[i] << 15
        shares[i] = share_q15
        total_q15 += share_q15  # from 2**15, for the best, to 2**29
    shift = 0
    while total_q15 >> 16 >> shift:
        shift += 1
    per_total_q30 = 0x3FFFFFFF // (total_q15 >> shift)
    i = count
    while i:
        i -= 1
        rule = ptr32((acting[i] << 2) + pool)
        miss = (((shares[i] >> shift) * per_total_q30) >> 6) - rule[_FITNESS_Q24]
        moved = (((miss & 4095) * rate_q12 + 2048) >> 12) + rule[_FITNESS_Q24]
        rule[_FITNESS_Q24] = (miss >> 12) * rate_q12 + moved
