"""The pool of rules: its layout, and making and freeing places.

`lcs` is a tuple of seven buffers. The first two are the model.

    head      shape, settings and learning state, laid out below
    pool      the rules, and one more of all zeros that ends a scan
    episode   see cycle.py
    matched   in bytes: where the pool's empty end starts, and then each rule that matches
    acting    where the rules behind the last action start, in words; at most MAX_SET of them
    scratch   room for three words about each action, or for random numbers
    mail      see sharing.py

Viper folds only the constants of its own module, so the others restate those that they use.
It makes a comparison twice as dear as `(a - b) >> 31`, which the busiest loops use for `a < b`.
"""

from ..native import const, micropython, object, ptr32

# The head. Model files hold these words in this order; 11 to 15 are those of learner.py.
BITS = const(0)
ACTIONS = const(1)
CAPACITY = const(2)
BY_ACCURACY = const(3)
BY_INTERVALS = const(4)  # 1 for the paper's crossover
DISCOVER_EVERY = const(5)
GAMMA_Q15 = const(6)
RATE_Q15 = const(7)
TOLERANCE_Q15 = const(8)
WILDCARD_Q15 = const(9)
MUTATION_Q15 = const(10)
EXPLORE_Q29 = const(12)
STEPS = const(14)
RANDOM = const(15)
LIFE_TAX_Q15 = const(16)
BID_TAX_Q15 = const(17)
RISK_Q15 = const(18)
NOVELTY_Q15 = const(19)
REPAIR_Q15 = const(20)
MEMBERS = const(21)  # the rules' copies, which never pass the capacity
HAND = const(22)  # the word where culling goes on from,
PASSED_VOTES = const(23)  # and how many of that rule's votes it has passed
MEAN_VOTE_Q6 = const(24)  # running means over the rules that the hand has passed
MEAN_COPIES_Q6 = const(25)
MEAN_FITNESS_Q16 = const(26)
HEAD_WORDS = const(27)

# A rule. It matches if message & care == value. An empty place has care 0 and value 1.
CARE = const(0)
VALUE = const(1)
TAG = const(2)  # experience << 20 | copies << 6 | action
WORTH_Q20 = const(3)  # its prediction, or its strength: from -64 to just under 64
ERROR_Q20 = const(4)
FITNESS_Q24 = const(5)
NICHE = const(6)  # when its niche last bred, modulo 2**14, << 16 | the niche's size in Q4
RULE_WORDS = const(7)
# With strength credit a rule has no error, and keeps here how many of its symbols are not #.
SPECIFIED = const(4)

ONE_COPY = const(1 << 6)
COPIES_MASK = const(0x3FFF)
ONE_EXPERIENCE = const(1 << 20)
MAX_EXPERIENCE = const(1023)
SETTLED = const(12)  # the experience from which a rule's figures are believed
WORTH_LIMIT_Q20 = const(64 << 20)
MAX_SET = const(48)
SCRATCH_WORDS = const(192)
_CULL_STRIDE = const(8)


@micropython.viper
def find(rule: ptr32, care: int, value: int, action: int, capacity: int) -> int:
    """Where that very rule is, or -1."""
    first = rule
    end = capacity * RULE_WORDS
    first[end + CARE] = care  # so that the inner loop needs no count
    while True:
        while rule[CARE] ^ care:
            rule = ptr32(int(rule) + 4 * RULE_WORDS)
        at = (int(rule) - int(first)) >> 2
        if at == end or (rule[VALUE] == value and rule[TAG] & 63 == action):
            first[end + CARE] = 0
            return -1 if at == end else at
        rule = ptr32(int(rule) + 4 * RULE_WORDS)


@micropython.viper
def vacate(rule: ptr32, at: int) -> object:
    rule = ptr32(int(rule) + (at << 2))
    rule[CARE] = rule[TAG] = rule[WORTH_Q20] = rule[ERROR_Q20] = rule[FITNESS_Q24] = rule[NICHE] = 0
    rule[VALUE] = 1


@micropython.viper
def _weakest(pool: ptr32, head: ptr32) -> int:
    """Of the next 8 rules under the hand, so the pool's strongest always survives."""
    at = head[HAND]
    weakest = -1
    seen = 0
    for _ in range(head[CAPACITY]):
        at = at - RULE_WORDS if at else (head[CAPACITY] - 1) * RULE_WORDS
        if pool[at + TAG]:
            if weakest < 0 or pool[at + WORTH_Q20] < pool[weakest + WORTH_Q20]:
                weakest = at
            seen += 1
            if seen == _CULL_STRIDE:
                break
    head[HAND] = at
    return weakest


@micropython.viper
def _outvoted(rule: ptr32, head: ptr32) -> int:
    """Wilson's roulette, by the size of a rule's niche and more so if it is unfit, in bounded time.

    A hand goes round the pool, and stops each time that it has passed 8 rules' worth of votes. So
    a rule is chosen as often as its votes say, though no call looks at more than 64.
    """
    pool = int(rule)
    at = head[HAND]
    chosen = most = 0
    needed = _CULL_STRIDE * (head[MEAN_VOTE_Q6] >> 6) + head[PASSED_VOTES] + 1  # under 2**28
    head[PASSED_VOTES] = 0
    unseen = 64
    places = head[CAPACITY]
    while places and unseen:
        places -= 1
        rule = ptr32((at << 2) + pool)
        if rule[TAG]:
            copies = (rule[TAG] >> 6) & COPIES_MASK
            fitness_q10 = rule[FITNESS_Q24] >> 14
            vote = (((rule[NICHE] & 0xFFFF) * copies) >> 4) + 1  # the product is under 2**30
            if vote >> 14:
                vote = 1 << 14
            if not ((rule[TAG] >> 20) - (SETTLED + 1)) >> 31:
                # Both are fitness times copies, in Q16, and so are under 2**31.
                own = fitness_q10 * head[MEAN_COPIES_Q6] + 1
                usual = head[MEAN_FITNESS_Q16] * copies
                if own < usual >> 3 and own < usual // 10:  # dividing is dear
                    vote *= usual // own if own > usual >> 8 else 256
            head[MEAN_VOTE_Q6] = vote - (head[MEAN_VOTE_Q6] >> 6) + head[MEAN_VOTE_Q6]
            head[MEAN_COPIES_Q6] = copies - (head[MEAN_COPIES_Q6] >> 6) + head[MEAN_COPIES_Q6]
            mean_q16 = head[MEAN_FITNESS_Q16]
            head[MEAN_FITNESS_Q16] = mean_q16 - (mean_q16 >> 6) + fitness_q10
            if not (vote - needed) >> 31:
                chosen = at
                head[PASSED_VOTES] = needed
                break
            if (most - vote) >> 31:  # the most voted for, if the hand does not stop
                chosen = at
                most = vote
            needed -= vote
            unseen -= 1
        at = at - RULE_WORDS if at else (head[CAPACITY] - 1) * RULE_WORDS
    head[HAND] = at
    return chosen


@micropython.viper
def specified(care: int) -> int:
    count = 0
    while care:
        care &= care - 1
        count += 1
    return count


@micropython.viper
def _vacancy(rule: ptr32) -> int:
    """The first empty place. There is one if the pool has fewer members than its capacity."""
    first = rule
    while rule[TAG]:
        rule = ptr32(int(rule) + 4 * RULE_WORDS)
    return (int(rule) - int(first)) >> 2


@micropython.viper
def place(lcs: object, at: int) -> int:
    """Add the rule that starts the episode, whose tag is just its action, and return where it is.

    `at` is an empty place for it, or -1 for any, or where it is already: then it gains a copy.
    """
    head_words, pool_words, episode, matched, _, _, _ = lcs
    head = ptr32(head_words)
    pool = ptr32(pool_words)
    culled = 0
    if head[MEMBERS] == head[CAPACITY]:  # so one copy of some rule must go
        if head[BY_ACCURACY]:
            culled = int(_outvoted(pool_words, head_words))
        else:
            culled = int(_weakest(pool_words, head_words))
        pool[culled + TAG] = pool[culled + TAG] - ONE_COPY
        if not (pool[culled + TAG] >> 6) & COPIES_MASK:
            vacate(pool_words, culled)
            head[PASSED_VOTES] = 0
    else:
        head[MEMBERS] = head[MEMBERS] + 1
    if at < 0:
        at = int(_vacancy(pool_words)) if pool[culled + TAG] else culled
    held = ptr32(int(pool) + (at << 2))
    if held[TAG]:
        held[TAG] = held[TAG] + ONE_COPY
        return at
    if at << 2 >= ptr32(matched)[0]:
        ptr32(matched)[0] = (at + RULE_WORDS) << 2
    new = ptr32(episode)
    held[CARE] = new[CARE]
    held[VALUE] = new[VALUE]
    held[TAG] = new[TAG] | ONE_COPY
    held[WORTH_Q20] = new[WORTH_Q20]
    held[ERROR_Q20] = new[ERROR_Q20] if head[BY_ACCURACY] else int(specified(new[CARE]))
    held[FITNESS_Q24] = new[FITNESS_Q24]
    held[NICHE] = (head[STEPS] & 0x3FFF) << 16 | 16
    return at


@micropython.viper
def insert(
    lcs: object, care: int, value: int, action: int, worth_q20: int, error_q20: int, fit_q24: int
) -> int:
    """Add a rule from outside, and return where it is.

    If it is there already, that one stays as it is, and with accuracy credit gains a copy.
    """
    head = ptr32(lcs[0])
    at = int(find(lcs[1], care, value, action, head[CAPACITY]))
    if at >= 0 and not head[BY_ACCURACY]:
        return at
    new = ptr32(lcs[2])
    new[CARE] = care
    new[VALUE] = value
    new[TAG] = action
    new[WORTH_Q20] = worth_q20
    new[ERROR_Q20] = error_q20
    new[FITNESS_Q24] = fit_q24
    return int(place(lcs, at))


@micropython.viper
def survey(lcs: object) -> object:
    """Note where the rules end. Whoever else writes to the pool must call this."""
    pool = ptr32(lcs[1])
    end = ptr32(lcs[0])[CAPACITY] * RULE_WORDS
    while end and not pool[end - RULE_WORDS + TAG]:
        end -= RULE_WORDS
    ptr32(lcs[3])[0] = end << 2


@micropython.viper
def sound(lcs: object) -> int:
    """Whether the pool is one that these kernels could have left, and so can safely work on."""
    head = ptr32(lcs[0])
    rule = ptr32(lcs[1])
    members = 0
    wrong = head[HAND] % RULE_WORDS | head[HAND] // (head[CAPACITY] * RULE_WORDS)
    for _ in range(head[CAPACITY]):
        copies = (rule[TAG] >> 6) & COPIES_MASK
        members += copies
        if rule[TAG]:
            wrong |= rule[CARE] >> head[BITS] | (rule[VALUE] & rule[CARE]) ^ rule[VALUE]
            wrong |= (rule[TAG] | rule[NICHE]) >> 30 | ((rule[WORTH_Q20] >> 26) + 1) >> 1
            wrong |= rule[ERROR_Q20] >> (27 if head[BY_ACCURACY] else 5)
            if copies == 0 or rule[TAG] & 63 >= head[ACTIONS]:
                wrong = 1
            if rule[FITNESS_Q24] < 0 or rule[FITNESS_Q24] > 1 << 24:
                wrong = 1
        else:
            wrong |= rule[CARE] | rule[VALUE] ^ 1
        rule = ptr32(int(rule) + 4 * RULE_WORDS)
    return 0 if wrong | rule[CARE] | rule[VALUE] | rule[TAG] | members ^ head[MEMBERS] else 1
