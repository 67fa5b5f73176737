"""New rules: covering, repair, and the genetic algorithm that both kinds of credit share."""

from ..native import const, micropython, object, ptr32
from .pool import find, insert, roll, specified, vacate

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
def cover(lcs: object, message: int, action: int, worth_q20: int) -> int:
    """Add a rule for this action that matches the message, and return where it is."""
    head = ptr32(lcs[0])
    dice = ptr32(lcs[5])
    roll(lcs, head[_BITS])
    care = 0
    for bit in range(head[_BITS]):
        if dice[bit] >> 15 >= head[_WILDCARD_Q15]:
            care |= 1 << bit
    error_q20 = head[_TOLERANCE_Q15] << 6
    return int(insert(lcs, care, message & care, action, worth_q20, error_q20, _FIRST_FITNESS_Q24))


@micropython.viper
def overdue(rule: ptr32, head: ptr32, members: ptr32, count: int) -> int:
    """Whether a set has on average waited long enough to breed. If so, it now has not."""
    pool = int(rule)
    excess = 0
    for i in range(count):
        rule = ptr32((members[i] << 2) + pool)
        waited = ((head[_STEPS] - (rule[_NICHE] >> 16)) & 0x3FFF) - head[_DISCOVER_EVERY]
        excess += ((rule[_TAG] >> 6) & _COPIES_MASK) * waited  # under 2**28 in all
    if excess <= 0:
        return 0
    for i in range(count):
        rule = ptr32((members[i] << 2) + pool)
        rule[_NICHE] = (head[_STEPS] & 0x3FFF) << 16 | rule[_NICHE] & 0xFFFF
    return 1


@micropython.viper
def _tournament(
    rule: ptr32, dice: ptr32, members: ptr32, count: int, shift: int, by_accuracy: int
) -> int:
    """The fittest of a random part of a set.

    The paper's fitness (11) is strength times a factor that all rules share, so it is their order
    by strength that counts. With accuracy credit it is fitness for each copy.
    """
    pool = int(rule)
    winner = -1
    best = 0
    best_copies = 1
    for i in range(count):
        rule = ptr32((members[i] << 2) + pool)
        copies = (rule[_TAG] >> 6) & _COPIES_MASK
        if (dice[i] >> shift) & 0x7FFF < copies * _TOURNAMENT_Q15:
            merit = rule[_FITNESS_Q24] >> 8 if by_accuracy else rule[_WORTH_Q20]
            # Fitness is at most 2**16 here and copies under 2**14; with strength, copies are 1.
            if winner < 0 or merit * best_copies > best * copies:
                winner = members[i]
                best = merit
                best_copies = copies
    return winner if winner >= 0 else members[(((dice[count] >> shift) & 0x7FFF) * count) >> 15]


@micropython.viper
def chances(dice: ptr32, at: int, bits: int, shift: int, chance_q15: int) -> int:
    """A word in which each bit is set by chance, from the 15 bits at `shift` of as many dice."""
    word = 0
    while bits:
        bits -= 1
        word <<= 1
        if (dice[at + bits] >> shift) & 0x7FFF < chance_q15:
            word += 1
    return word


@micropython.viper
def _admit(
    lcs: object, care: int, value: int, action: int, mother: int, father: int, family: object
) -> object:
    """Find a child a place, if it earns one. `family` has what it inherits."""
    head = ptr32(lcs[0])
    pool = ptr32(lcs[1])
    inherited = ptr32(family)
    worth_q20 = inherited[_WORTH_Q20]
    if head[_BY_ACCURACY]:
        # A settled, accurate parent that covers the child gains a copy instead.
        for turn in range(2):
            parent = father if turn else mother
            tag = pool[parent + _TAG]
            trusted = tag >> 20 > _SETTLED and pool[parent + _ERROR_Q20] < head[_TOLERANCE_Q15] << 5
            wider = pool[parent + _CARE] & care == pool[parent + _CARE]
            agrees = pool[parent + _CARE] & value == pool[parent + _VALUE]
            if trusted and wider and agrees and tag & 63 == action:
                care = pool[parent + _CARE]
                value = pool[parent + _VALUE]
                break
    elif head[_MEMBERS] == head[_CAPACITY]:
        # In a full pool a child must beat its weaker parent, and takes its place.
        weaker = mother if pool[mother + _WORTH_Q20] < pool[father + _WORTH_Q20] else father
        if worth_q20 <= pool[weaker + _WORTH_Q20]:
            return None
        if int(find(lcs[1], care, value, action, head[_CAPACITY])) >= 0:
            return None
        vacate(lcs[1], weaker)
        head[_MEMBERS] = head[_MEMBERS] - 1
    at = int(
        insert(lcs, care, value, action, worth_q20, inherited[_ERROR_Q20], inherited[_FITNESS_Q24])
    )
    if pool[at + _TAG] >> 20 == 0:
        pool[at + _NICHE] = inherited[_NICHE]
    return None


@micropython.viper
def breed(lcs: object, count: int, message: int, children: int, family: object) -> object:
    """Make one or two children from the acting rules. `family` is room for a rule."""
    head = ptr32(lcs[0])
    pool = ptr32(lcs[1])
    members, scratch = lcs[4], lcs[5]
    dice = ptr32(scratch)
    bits = head[_BITS]
    roll(lcs, count + 1)
    mother = int(_tournament(lcs[1], scratch, members, count, 0, head[_BY_ACCURACY]))
    father = int(_tournament(lcs[1], scratch, members, count, 15, head[_BY_ACCURACY]))

    inherited = ptr32(family)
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
    swapped = int(roll(lcs, 2)) & every
    crossing = dice[0] >> 15 < _CROSSOVER_Q15
    alpha_q15 = (dice[0] & 0x7FFF) >> 1
    for child in range(children):
        last = int(roll(lcs, 2 * bits + 1 if head[_BY_INTERVALS] else bits + 1))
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
        mutated = int(chances(scratch, 0, bits, 0, head[_MUTATION_Q15]))
        if head[_BY_ACCURACY] and inherited[_ERROR_Q20] < head[_TOLERANCE_Q15] << 5:
            mutated &= care  # accurate parents leave nothing to gain by being more specific
        care ^= mutated
        value = (value | message & mutated) & care
        if last >> 18 < head[_MUTATION_Q15]:  # a condition that suits one action often suits all
            action = ((last & 0x7FFF) * head[_ACTIONS]) >> 15
        _admit(lcs, care, value, action, mother, father, family)


@micropython.viper
def repair(lcs: object, count: int, message: int, target_q20: int) -> int:
    """If one of the acting rules, drawn at random, promised far too much, stop it matching this
    message: a # where the message has a 1 becomes 0. Returns how many rules are still acting.

    This suits messages in which a 1 means that something is there.
    """
    head = ptr32(lcs[0])
    pool = ptr32(lcs[1])
    acting = ptr32(lcs[4])
    dice = int(roll(lcs, 1))
    drawn = ((dice & 0x7FFF) * count) >> 15
    at = acting[drawn]
    suspects = message & (pool[at + _CARE] ^ 0x3FFFFFFF)
    shortfall_q20 = pool[at + _WORTH_Q20] - target_q20
    if not suspects or shortfall_q20 <= head[_REPAIR_Q15] << 5 or pool[at + _TAG] >> 20 < 2:
        return count
    for _ in range(((dice >> 15) * int(specified(suspects))) >> 15):
        suspects &= suspects - 1
    care = pool[at + _CARE] | (suspects & -suspects)
    if int(find(lcs[1], care, pool[at + _VALUE], pool[at + _TAG] & 63, head[_CAPACITY])) >= 0:
        return count
    pool[at + _CARE] = care
    if not head[_BY_ACCURACY]:
        pool[at + _SPECIFIED] = pool[at + _SPECIFIED] + 1
    acting[drawn] = acting[count - 1]
    return count - 1
