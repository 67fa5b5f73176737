"""The public set: rules that a learner offers to others, and those that it has been given.

A shared rule is five words: care, value, action, worth in Q12, and error in Q12. The mail has the
count of rules offered so far, the latest one, and a queue of those that wait for discovery.
"""

from ..fixed import clamp
from ..native import const, micropython, object, ptr32
from .pool import insert

# From pool.py.
_BITS = const(0)
_ACTIONS = const(1)
_CAPACITY = const(2)
_CARE = const(0)
_VALUE = const(1)
_TAG = const(2)
_WORTH_Q20 = const(3)
_ERROR_Q20 = const(4)
_RULE_WORDS = const(7)

SHARED_WORDS = const(5)
OFFERS = const(0)  # modulo 2**14
OFFERED = const(1)
_FIRST = const(6)
WAITING = const(7)
_QUEUE = const(8)
_QUEUE_RULES = const(16)
MAIL_WORDS = const(88)

_PROVEN = const(100)
_GUEST_FITNESS_Q24 = const(1 << 21)


@micropython.viper
def offer(pool: ptr32, mail: ptr32, at: int) -> object:
    """Offer a rule that has paid its way for long enough."""
    if pool[at + _TAG] >> 20 < _PROVEN or pool[at + _WORTH_Q20] <= 0:
        return None
    mail[OFFERS] = (mail[OFFERS] + 1) & 0x3FFF
    mail[OFFERED] = pool[at + _CARE]
    mail[OFFERED + 1] = pool[at + _VALUE]
    mail[OFFERED + 2] = pool[at + _TAG] & 63
    mail[OFFERED + 3] = pool[at + _WORTH_Q20] >> 8
    mail[OFFERED + 4] = pool[at + _ERROR_Q20] >> 8
    return None


@micropython.viper
def receive(lcs: object, words: object, at: int) -> object:
    """Queue the shared rule at word `at`, if it fits us. A full queue drops its oldest."""
    head = ptr32(lcs[0])
    mail = ptr32(lcs[6])
    rule = ptr32(words)
    if rule[at] >> head[_BITS] or rule[at + 2] < 0 or rule[at + 2] >= head[_ACTIONS]:
        return None
    place = _QUEUE + ((mail[_FIRST] + mail[WAITING]) & (_QUEUE_RULES - 1)) * SHARED_WORDS
    mail[place] = rule[at]
    mail[place + 1] = rule[at + 1] & rule[at]
    mail[place + 2] = rule[at + 2]
    mail[place + 3] = int(clamp(rule[at + 3], -(1 << 18), (1 << 18) - 1))
    mail[place + 4] = int(clamp(rule[at + 4], 0, (1 << 19) - 1))
    if mail[WAITING] < _QUEUE_RULES:
        mail[WAITING] = mail[WAITING] + 1
    else:
        mail[_FIRST] = (mail[_FIRST] + 1) & (_QUEUE_RULES - 1)
    return None


@micropython.viper
def _covers_any(rule: ptr32, care: int, value: int, action: int, capacity: int) -> int:
    while capacity:
        if not (
            (rule[_TAG] & 63) ^ action
            or (rule[_CARE] & care) ^ care
            or (rule[_VALUE] & care) ^ value
            or not rule[_TAG]
        ):
            return 1
        rule = ptr32(int(rule) + 4 * _RULE_WORDS)
        capacity -= 1
    return 0


@micropython.viper
def adopt(lcs: object) -> object:
    """Take the oldest waiting rule into the pool, unless it covers one that is there already."""
    mail = ptr32(lcs[6])
    at = _QUEUE + mail[_FIRST] * SHARED_WORDS
    mail[_FIRST] = (mail[_FIRST] + 1) & (_QUEUE_RULES - 1)
    mail[WAITING] = mail[WAITING] - 1
    care, value, action = mail[at], mail[at + 1], mail[at + 2]
    if not int(_covers_any(lcs[1], care, value, action, ptr32(lcs[0])[_CAPACITY])):
        worth_q20, error_q20 = mail[at + 3] << 8, mail[at + 4] << 8
        insert(lcs, care, value, action, worth_q20, error_q20, _GUEST_FITNESS_Q24)
