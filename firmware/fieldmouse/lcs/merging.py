"""Merging similar rules, which with accuracy credit includes Wilson's subsumption."""

from ..native import const, micropython, object, ptr32
from .pool import find, vacate

# From pool.py.
_CAPACITY = const(2)
_BY_ACCURACY = const(3)
_TOLERANCE_Q15 = const(8)
_MEMBERS = const(21)
_CARE = const(0)
_VALUE = const(1)
_TAG = const(2)
_WORTH_Q20 = const(3)
_ERROR_Q20 = const(4)
_RULE_WORDS = const(7)
_SPECIFIED = const(4)
_COPIES_MASK = const(0x3FFF)
_SETTLED = const(12)

_MAX_MERGED = const(8)


@micropython.viper
def trusted(pool: ptr32, head: ptr32, at: int) -> int:
    """Whether a rule is settled and, with accuracy credit, accurate."""
    if head[_BY_ACCURACY] and pool[at + _ERROR_Q20] > head[_TOLERANCE_Q15] >> 4:
        return 0
    return 1 if pool[at + _TAG] >> 20 > _SETTLED else 0


@micropython.viper
def _next_alike(rule: ptr32, pool: ptr32, at: int, start: int, stop: int, gap_q20: int) -> int:
    """From `start` on, a rule with the same action and like worth that the one at `at` covers, or
    that differs from it only in one bit. Otherwise -1."""
    first = int(rule)
    rule = ptr32(first + (start << 2))
    care = pool[at + _CARE]
    action = pool[at + _TAG] & 63
    pool[stop + _CARE] = care  # so that the inner loop needs no count
    pool[stop + _TAG] = action
    while True:
        while (rule[_TAG] & 63) ^ action or (rule[_CARE] & care) ^ care:
            rule = ptr32(int(rule) + 4 * _RULE_WORDS)
        start = (int(rule) - first) >> 2
        if start == stop:
            break
        differing = (rule[_VALUE] & care) ^ pool[at + _VALUE]
        sibling = rule[_CARE] == care and differing & (differing - 1) == 0
        if (sibling or not differing) and start != at and rule[_TAG]:
            apart_q20 = rule[_WORTH_Q20] - pool[at + _WORTH_Q20]
            if -gap_q20 <= apart_q20 <= gap_q20:
                break
        rule = ptr32(int(rule) + 4 * _RULE_WORDS)
    pool[stop + _CARE] = pool[stop + _TAG] = 0
    return -1 if start == stop else start


@micropython.viper
def merge(lcs: object, at: int) -> object:
    """Let a trusted rule take in up to eight rules of its action whose worth is within tolerance.

    It takes in those that it covers. It takes in a trusted one that differs in a single bit, which
    then becomes #. Either way the action is offered for exactly the same messages as before.
    """
    head_words, pool_words = lcs[0], lcs[1]
    head = ptr32(head_words)
    pool = ptr32(pool_words)
    size = head[_CAPACITY] * _RULE_WORDS
    other = -_RULE_WORDS
    for _ in range(_MAX_MERGED):
        gap_q20 = head[_TOLERANCE_Q15] << 5
        other = int(_next_alike(pool_words, pool_words, at, other + _RULE_WORDS, size, gap_q20))
        if other < 0:
            break
        differing = (pool[other + _VALUE] & pool[at + _CARE]) ^ pool[at + _VALUE]
        if differing:
            care = pool[at + _CARE] ^ differing
            value = pool[at + _VALUE] & care
            if not int(trusted(pool_words, head_words, other)):
                continue
            if int(find(pool_words, care, value, pool[at + _TAG] & 63, head[_CAPACITY])) >= 0:
                break  # that rule will take in both
            pool[at + _CARE] = care
            pool[at + _VALUE] = value
        if head[_BY_ACCURACY]:
            pool[at + _TAG] = pool[at + _TAG] + (pool[other + _TAG] & (_COPIES_MASK << 6))
        else:
            head[_MEMBERS] = head[_MEMBERS] - 1
            pool[at + _SPECIFIED] = pool[at + _SPECIFIED] - (1 if differing else 0)
            if pool[other + _WORTH_Q20] > pool[at + _WORTH_Q20]:
                pool[at + _WORTH_Q20] = pool[other + _WORTH_Q20]  # the strongest survives
        vacate(pool_words, other)
        if differing:
            break
