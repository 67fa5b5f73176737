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
_TAG = const(2)
_WORTH_Q20 = const(3)
_RULE_WORDS = const(7)
_SPECIFIED = const(4)
_ONE_EXPERIENCE = const(1 << 20)
_MAX_EXPERIENCE = const(1023)

_TAX_ROUND = const(32)


@micropython.viper
def auction(rule: ptr32, bids: ptr32, matched: ptr32, count: int, actions: int) -> object:
    """Write a pair for each action: its highest bid, and 1 + where the bidder is, or 0 for none.

    A bid is a strength times the count of symbols that are not #, in Q15, so it is under 2**26.
    The constant factors of equation 7 do not change who wins.
    """
    pool = int(rule)
    first = int(bids)
    while actions:
        actions -= 1
        ptr32((actions << 3) + first)[1] = 0
    while count:
        count -= 1
        at = matched[count]
        rule = ptr32((at << 2) + pool)
        bids = ptr32(((rule[_TAG] & 63) << 3) + first)
        bid_q15 = (rule[_WORTH_Q20] >> 5) * rule[_SPECIFIED]
        if not bids[1] or (bids[0] - bid_q15) >> 31:
            bids[0] = bid_q15
            bids[1] = at + 1


@micropython.viper
def tax_bidders(rule: ptr32, head: ptr32, matched: ptr32, count: int) -> object:
    """Every matching rule pays the bid tax on its bid, whether or not it wins."""
    pool = int(rule)
    per_symbol_q20 = ((head[_BID_TAX_Q15] * head[_RISK_Q15]) >> 10) // head[_BITS]
    while count:
        count -= 1
        rule = ptr32((matched[count] << 2) + pool)
        # Strength in Q8 is within 2**14, and the share to pay in Q16 at most 2**16.
        tax_q24 = ((rule[_SPECIFIED] * per_symbol_q20) >> 4) * ((rule[_WORTH_Q20] + 2048) >> 12)
        rule[_WORTH_Q20] = rule[_WORTH_Q20] - (tax_q24 >> 4)


@micropython.viper
def reward_strength(rule: ptr32, head: ptr32, acting: ptr32, count: int, target_q20: int) -> object:
    """Pay the winners, as Q-learning would. |target| < 64."""
    pool = int(rule)
    rate_q15 = head[_RATE_Q15]
    for i in range(count):
        rule = ptr32((acting[i] << 2) + pool)
        if rule[_TAG] < _MAX_EXPERIENCE << 20:
            rule[_TAG] = rule[_TAG] + _ONE_EXPERIENCE
        miss = target_q20 - rule[_WORTH_Q20]  # under 2**27, and multiplied in halves
        miss = (miss >> 15) * rate_q15 + (((miss & 0x7FFF) * rate_q15 + 0x4000) >> 15)
        rule[_WORTH_Q20] = miss + rule[_WORTH_Q20]


@micropython.viper
def tax_life(pool: ptr32, head: ptr32) -> object:
    """Collect 32 steps' life tax from a 32nd of the pool, so that each rule pays in its turn."""
    if head[_LIFE_TAX_Q15] == 0:
        return None
    kept_q15 = 32768 - head[_LIFE_TAX_Q15]
    for _ in range(5):
        kept_q15 = (kept_q15 * kept_q15 + 0x4000) >> 15
    at = (head[_STEPS] & (_TAX_ROUND - 1)) * _RULE_WORDS
    while at < head[_CAPACITY] * _RULE_WORDS:
        worth_q20 = pool[at + _WORTH_Q20]  # within 2**26, and multiplied in halves
        low = ((worth_q20 & 0x7FFF) * kept_q15 + 0x4000) >> 15
        pool[at + _WORTH_Q20] = (worth_q20 >> 15) * kept_q15 + low
        at += _TAX_ROUND * _RULE_WORDS
    return None
