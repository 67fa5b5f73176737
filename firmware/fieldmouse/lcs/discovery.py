"""New rules: covering, repair, and the genetic algorithm that both kinds of credit share."""

from ..fixed import randomize
from ..native import const, micropython, object, ptr32
from .pool import find, place, specified, vacate

# From pool.py.
_BITS = const(0)
_ACTIONS = const(1)
_CAPACITY = const(2)
_BY_ACCURACY = const(3)
_BY_INTERVALS = const(4)
_DISCOVER_EVERY = const(5)
_TOLERANCE_Q15 = const(8)
_WILDCARD_Q15 = const(9)
_MUTATION_Q15 = const(10)
_STEPS = const(14)
_RANDOM = const(15)
_REPAIR_Q15 = const(20)
_MEMBERS = const(21)
_CARE = const(0)
_VALUE = const(1)
_TAG = const(2)
_WORTH_Q20 = const(3)
_ERROR_Q20 = const(4)
_FITNESS_Q24 = const(5)
_NICHE = const(6)
_SPECIFIED = const(4)
_COPIES_MASK = const(0x3FFF)
_SETTLED = const(12)

_TOURNAMENT_Q15 = const(13107)  # 0.4 of a set takes part
_CROSSOVER_Q15 = const(26214)  # 0.8
_FIRST_FITNESS_Q24 = const(1 << 17)


@micropython.viper
def chances(dice: ptr32, bits: int, at: int, shift: int, chance_q15: int) -> int:
    """A word in which each bit is set by chance, from the 15 bits at `shift` of as many dice."""
    dice = ptr32(int(dice) + (at << 2))
    word = 0
    while bits:
        bits -= 1
        word = word + word - ((((dice[bits] >> shift) & 0x7FFF) - chance_q15) >> 31)
    return word


@micropython.viper
def cover(lcs: object, message: int, action: int, worth_q20: int) -> int:
    """Add a rule for an action that no matching rule offers, and return where it is."""
    head_words, _, episode, _, _, scratch, _ = lcs
    head = ptr32(head_words)
    new = ptr32(episode)
    bits = head[_BITS]
    head[_RANDOM] = int(randomize(scratch, bits, head[_RANDOM]))
    new[_CARE] = int(chances(scratch, bits, 0, 15, head[_WILDCARD_Q15])) ^ ((1 << bits) - 1)
    new[_VALUE] = message & new[_CARE]
    new[_TAG] = action
    new[_WORTH_Q20] = worth_q20
    new[_ERROR_Q20] = head[_TOLERANCE_Q15] << 6
    new[_FITNESS_Q24] = _FIRST_FITNESS_Q24
    return int(place(lcs, -1))


@micropython.viper
def overdue(rule: ptr32, count: int, head: ptr32, members: ptr32) -> int:
    """Whether a set has on average waited long enough to breed. If so, it now has not."""
    pool = int(rule)
    now = head[_STEPS] & 0x3FFF
    every = head[_DISCOVER_EVERY]
    excess = 0
    everyone = count
    while count:
        count -= 1
        rule = ptr32((members[count] << 2) + pool)
        waited = ((now - (rule[_NICHE] >> 16)) & 0x3FFF) - every
        excess = ((rule[_TAG] >> 6) & _COPIES_MASK) * waited + excess  # under 2**28 in all
    if excess <= 0:
        return 0
    count = everyone
    while count:
        count -= 1
        rule = ptr32((members[count] << 2) + pool)
        rule[_NICHE] = (((rule[_NICHE] >> 16) ^ now) << 16) ^ rule[_NICHE]
    return 1


@micropython.viper
def _tournament(
    rule: ptr32, count: int, dice: ptr32, members: ptr32, shift: int, by_accuracy: int
) -> int:
    """The fittest of a random part of a set.

    The paper's fitness (11) is strength times a factor that all rules share, so it is their order
    by strength that counts. With accuracy credit it is fitness for each copy.
    """
    pool = int(rule)
    winner = members[(((dice[count] >> shift) & 0x7FFF) * count) >> 15]  # if none takes part
    best = 0 if by_accuracy else -(1 << 26)
    best_copies = 1
    while count:
        count -= 1
        rule = ptr32((members[count] << 2) + pool)
        copies = (rule[_TAG] >> 6) & _COPIES_MASK
        if (((dice[count] >> shift) & 0x7FFF) - copies * _TOURNAMENT_Q15) >> 31:
            merit = rule[_FITNESS_Q24] >> 8 if by_accuracy else rule[_WORTH_Q20]
            # Fitness is at most 2**16 here and copies under 2**14; with strength, copies are 1.
            if not (merit * best_copies - best * copies) >> 31:
                winner = members[count]
                best = merit
                best_copies = copies
    return winner


@micropython.viper
def _admit(lcs: object, mother: int, father: int) -> object:
    """Find a place for the child that starts the episode, if it earns one."""
    head_words, pool_words, episode, _, _, _, _ = lcs
    head = ptr32(head_words)
    pool = ptr32(pool_words)
    child = ptr32(episode)
    at = vacant = -1
    if head[_BY_ACCURACY]:
        # A settled, accurate parent that covers the child gains a copy instead.
        for turn in range(2):
            kin = father if turn else mother
            parent = ptr32(int(pool) + (kin << 2))
            if (
                parent[_ERROR_Q20] < head[_TOLERANCE_Q15] << 5
                and parent[_TAG] >> 20 > _SETTLED
                and parent[_CARE] & child[_CARE] == parent[_CARE]
                and parent[_CARE] & child[_VALUE] == parent[_VALUE]
                and parent[_TAG] & 63 == child[_TAG]
            ):
                at = kin
                child[_CARE] = parent[_CARE]
                child[_VALUE] = parent[_VALUE]
                break
    elif head[_MEMBERS] == head[_CAPACITY]:
        # In a full pool a child must beat its weaker parent, and takes its place.
        vacant = mother if pool[mother + _WORTH_Q20] < pool[father + _WORTH_Q20] else father
        if child[_WORTH_Q20] <= pool[vacant + _WORTH_Q20]:
            return None
    if at < 0:
        at = int(find(pool_words, child[_CARE], child[_VALUE], child[_TAG], head[_CAPACITY]))
    if vacant >= 0:
        if at >= 0:
            return None
        vacate(pool_words, vacant)
        head[_MEMBERS] = head[_MEMBERS] - 1
    if head[_BY_ACCURACY] or at < 0:
        at = int(place(lcs, vacant if at < 0 else at))
    if pool[at + _TAG] >> 20 == 0:
        pool[at + _NICHE] = child[_NICHE]
    return None


@micropython.viper
def breed(lcs: object, count: int, message: int, children: int) -> object:
    """Make one or two children from the acting rules."""
    head_words, pool_words, episode, _, members, scratch, _ = lcs
    head = ptr32(head_words)
    pool = ptr32(pool_words)
    dice = ptr32(scratch)
    bits = head[_BITS]
    head[_RANDOM] = int(randomize(scratch, count + 3, head[_RANDOM]))
    mother = int(_tournament(pool_words, count, scratch, members, 0, head[_BY_ACCURACY]))
    father = int(_tournament(pool_words, count, scratch, members, 15, head[_BY_ACCURACY]))

    inherited = ptr32(episode)
    for word in range(_WORTH_Q20, _NICHE):
        inherited[word] = (pool[mother + word] + pool[father + word]) >> 1
    fitness_q24 = pool[mother + _FITNESS_Q24] // ((pool[mother + _TAG] >> 6) & _COPIES_MASK)
    fitness_q24 += pool[father + _FITNESS_Q24] // ((pool[father + _TAG] >> 6) & _COPIES_MASK)
    inherited[_FITNESS_Q24] = fitness_q24 >> 4  # an eighth of their mean, until it has shown more
    inherited[_NICHE] = pool[mother + _NICHE]
    # The first child may take a parent's place, so read both parents before that.
    mother_care = pool[mother + _CARE]
    mother_value = pool[mother + _VALUE]
    mother_action = pool[mother + _TAG] & 63
    father_care = pool[father + _CARE]
    father_value = pool[father + _VALUE]
    father_action = pool[father + _TAG] & 63

    every = ((1 << (bits - 1)) - 1) << 1 | 1
    swapped = dice[count + 2] & every
    crossing = dice[count + 1] >> 15 < _CROSSOVER_Q15
    alpha_q15 = (dice[count + 1] & 0x7FFF) >> 1
    throws = 2 * bits + 1 if head[_BY_INTERVALS] else bits + 1
    for child in range(children):
        last = head[_RANDOM] = int(randomize(scratch, throws, head[_RANDOM]))
        care = father_care if child else mother_care
        value = father_value if child else mother_value
        action = father_action if child else mother_action
        if crossing and head[_BY_INTERVALS]:
            # As intervals 0 is [0, 0], 1 is [1, 1] and # is [0, 1]. Where the parents span [0, 1],
            # each bound moves in or out by alpha, or 1 - alpha, and is rounded back at random.
            agreed = mother_care & father_care & (mother_value ^ father_value ^ every)
            inward_q15 = (32768 - alpha_q15 if child else alpha_q15) >> 1
            raised = int(chances(scratch, bits, bits, 0, inward_q15))
            care = (raised ^ int(chances(scratch, bits, bits, 15, inward_q15))) & (agreed ^ every)
            value = mother_value & agreed | raised & care
            care |= agreed
        elif crossing:
            care ^= (mother_care ^ father_care) & swapped
            value ^= (mother_value ^ father_value) & swapped
        # A mutation turns a symbol into #, or # into the message's bit.
        mutated = int(chances(scratch, bits, 0, 0, head[_MUTATION_Q15]))
        if head[_BY_ACCURACY] and inherited[_ERROR_Q20] < head[_TOLERANCE_Q15] << 5:
            mutated &= care  # accurate parents leave nothing to gain by being more specific
        inherited[_CARE] = care ^ mutated
        inherited[_VALUE] = (value | message & mutated) & inherited[_CARE]
        if last >> 18 < head[_MUTATION_Q15]:  # a condition that suits one action often suits all
            action = ((last & 0x7FFF) * head[_ACTIONS]) >> 15
        inherited[_TAG] = action
        _admit(lcs, mother, father)


@micropython.viper
def repair(lcs: object, count: int, message: int, target_q20: int) -> int:
    """If one of the acting rules, drawn at random, promised far too much, stop it matching this
    message: a # where the message has a 1 becomes 0. Returns how many rules are still acting.

    This suits messages in which a 1 means that something is there.
    """
    head_words, pool_words, _, _, acting_words, scratch, _ = lcs
    head = ptr32(head_words)
    pool = ptr32(pool_words)
    acting = ptr32(acting_words)
    dice = head[_RANDOM] = int(randomize(scratch, 1, head[_RANDOM]))
    drawn = ((dice & 0x7FFF) * count) >> 15
    at = acting[drawn]
    suspects = message & (pool[at + _CARE] ^ 0x3FFFFFFF)
    shortfall_q20 = pool[at + _WORTH_Q20] - target_q20
    if not suspects or shortfall_q20 <= head[_REPAIR_Q15] << 5 or pool[at + _TAG] >> 20 < 2:
        return count
    for _passed in range(((dice >> 15) * int(specified(suspects))) >> 15):
        suspects &= suspects - 1
    care = pool[at + _CARE] | (suspects & -suspects)
    if int(find(pool_words, care, pool[at + _VALUE], pool[at + _TAG] & 63, head[_CAPACITY])) >= 0:
        return count
    pool[at + _CARE] = care
    if not head[_BY_ACCURACY]:
        pool[at + _SPECIFIED] = pool[at + _SPECIFIED] + 1
    acting[drawn] = acting[count - 1]
    return count - 1
