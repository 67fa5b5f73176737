"""The paper's strength-based credit: bids (equations 7 and 8), rewards and taxes (1 and 9)."""

from ..native import const, micropython, object, ptr32

# From pool.py.
_BITS = const(0)
_CAPACITY = const(2)
_RATE_Q15 = const(7)
_STEPS = const(14)
_LIFE_TAX_Q15 = const(16)
_BID_TAX_Q15 = const(17)
_RISK_Q15 = const(18)
_CARE = const(0)
_VALUE = const(1)
_TAG = const(2)
_WORTH_Q20 = const(3)
_RULE_WORDS = const(7)
_SPECIFIED = const(4)
_ONE_EXPERIENCE = const(1 << 20)
_MAX_EXPERIENCE = const(1023)

_TAX_ROUND = const(32)


@micropython.viper
def auction(rule: ptr32, message: int, bids: ptr32, matched: ptr32) -> int:
    """List the rules that match, and return how many do. For each action, raise its highest bid,
    and then write 1 and the bidder's strength.

    A bid is a strength times the count of symbols that are not #, in Q15, so it is within 2**26.
    The constant factors of equation 7 do not change who wins.
    """
    pool = int(rule)
    first = int(bids)
    listed = int(matched)
    while True:
        while (rule[_CARE] & message) ^ rule[_VALUE]:
            rule = ptr32(int(rule) + 4 * _RULE_WORDS)
        if not rule[_TAG]:
            return (int(matched) - listed) >> 2
        matched = ptr32(int(matched) + 4)
        matched[0] = int(rule) - pool
        bids = ptr32((rule[_TAG] & 63) * 12 + first)
        if not ((rule[_WORTH_Q20] >> 5) * rule[_SPECIFIED] - bids[0]) >> 31:
            bids[0] = (rule[_WORTH_Q20] >> 5) * rule[_SPECIFIED]
            bids[1] = 1
            bids[2] = rule[_WORTH_Q20]
        rule = ptr32(int(rule) + 4 * _RULE_WORDS)


@micropython.viper
def tax_bidders(rule: ptr32, count: int, head: ptr32, matched: ptr32) -> object:
    """Every matching rule pays the bid tax on its bid, whether or not it wins."""
    pool = int(rule)
    per_symbol_q20 = ((head[_BID_TAX_Q15] * head[_RISK_Q15]) >> 10) // head[_BITS]
    while count:
        rule = ptr32(matched[count] + pool)
        # Strength in Q8 is within 2**14, and the share to pay in Q16 at most 2**16.
        rule[_WORTH_Q20] = rule[_WORTH_Q20] - (
            (((rule[_SPECIFIED] * per_symbol_q20) >> 4) * ((rule[_WORTH_Q20] + 2048) >> 12)) >> 4
        )
        count -= 1


@micropython.viper
def reward_strength(rule: ptr32, head: ptr32, acting: ptr32, count: int, target_q20: int) -> object:
    """Pay the winners, as Q-learning would. |target| < 64."""
    pool = int(rule)
    rate_q15 = head[_RATE_Q15]
    while count:
        count -= 1
        rule = ptr32((acting[count] << 2) + pool)
        if (rule[_TAG] >> 20) ^ _MAX_EXPERIENCE:
            rule[_TAG] = rule[_TAG] + _ONE_EXPERIENCE
        miss = target_q20 - rule[_WORTH_Q20]  # under 2**27, and multiplied in halves
        miss = (miss >> 15) * rate_q15 + (((miss & 0x7FFF) * rate_q15 + 0x4000) >> 15)
        rule[_WORTH_Q20] = miss + rule[_WORTH_Q20]


@micropython.viper
def tax_life(rule: ptr32, head: ptr32) -> object:
    """Collect 32 steps' life tax from a 32nd of the pool, so that each rule pays in its turn."""
    if head[_LIFE_TAX_Q15] == 0:
        return None
    kept_q15 = 32768 - head[_LIFE_TAX_Q15]
    for _ in range(5):
        kept_q15 = (kept_q15 * kept_q15 + 0x4000) >> 15
    pool = int(rule)
    number = head[_STEPS] & (_TAX_ROUND - 1)
    while (number - head[_CAPACITY]) >> 31:
        rule = ptr32(number * (4 * _RULE_WORDS) + pool)
        # A strength is within 2**26, and is multiplied in halves.
        low = ((rule[_WORTH_Q20] & 0x7FFF) * kept_q15 + 0x4000) >> 15
        rule[_WORTH_Q20] = (rule[_WORTH_Q20] >> 15) * kept_q15 + low
        number += _TAX_ROUND
    return None
