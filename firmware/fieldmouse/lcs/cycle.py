"""A step of the classifier system: match, credit the last action, choose, and one piece of upkeep.

Covering, breeding, merging and adopting each cost a scan of the pool, so a step does at most one.
"""

from ..fixed import clamp, randomize, scale
from ..learner import count_step
from ..native import const, micropython, object, ptr32
from .accuracy import predict, reward_accuracy
from .discovery import breed, cover, overdue, repair
from .merging import merge, trusted
from .sharing import adopt, offer
from .strength import auction, reward_strength, tax_bidders, tax_life

# From pool.py.
_ACTIONS = const(1)
_BY_ACCURACY = const(3)
_DISCOVER_EVERY = const(5)
_GAMMA_Q15 = const(6)
_EXPLORE_Q29 = const(12)
_STEPS = const(14)
_RANDOM = const(15)
_NOVELTY_Q15 = const(19)
_REPAIR_Q15 = const(20)
_CARE = const(0)
_VALUE = const(1)
_TAG = const(2)
_WORTH_LIMIT_Q20 = const(64 << 20)
_MAX_SET = const(48)

# From sharing.py.
_WAITING = const(7)

# The episode, which starts with room for a new rule, or for a step's dice.
_MATCHED = const(7)  # how many rules are in each list
_ACTING = const(8)
_LAST_MESSAGE = const(9)
BEST_Q20 = const(10)  # the worth of the best action
_UNTRIED = const(11)  # how many actions have no matching rule
EPISODE_WORDS = const(12)

_BUSY = const(384)  # a step with more matching rules has time only to breed one child
_LOWEST_BID_Q15 = const(-(1 << 26))
_MAX_REWARD = const(4 * 4096)


@micropython.viper
def _clear(sums: ptr32, left: int, start: int) -> object:
    """Give so many actions a sum to start from, and a weight of 0, which is for no rule."""
    while left:
        sums[0] = start
        sums[1] = 0
        sums = ptr32(int(sums) + 12)
        left -= 1


@micropython.viper
def _leader(sums: ptr32, left: int, episode: ptr32, halve: int, bar: int) -> int:
    """Of so many actions, the first with the highest mean, or -1. Means are at least `bar`."""
    untried = left
    winner = -1
    actions = left
    while left:
        if sums[1]:
            untried -= 1
            # Only a new leader is worth a division. Both terms are within 2**30.
            if not ((sums[0] >> halve) - bar * sums[1]) >> 31:
                bar = (sums[0] >> halve) // sums[1] + 1
                winner = actions - left
        sums = ptr32(int(sums) + 12)
        left -= 1
    episode[_UNTRIED] = untried
    episode[BEST_Q20] = bar - 1
    return winner


@micropython.viper
def _appraise(lcs: object, message: int) -> int:
    """Match the message, and return the best action that any rule offers, or -1."""
    head_words, pool, episode_words, matched, _, scratch, _ = lcs
    head = ptr32(head_words)
    episode = ptr32(episode_words)
    last = ptr32(ptr32(matched)[0] + int(ptr32(pool)))
    held = last[_VALUE]
    last[_VALUE] = 0  # so that this empty place matches, and ends the scan
    _clear(scratch, head[_ACTIONS], 0 if head[_BY_ACCURACY] else _LOWEST_BID_Q15)
    if head[_BY_ACCURACY]:
        episode[_MATCHED] = int(predict(pool, message, scratch, head_words, matched))
        winner = int(_leader(scratch, head[_ACTIONS], episode_words, 1, -(1 << 17)))
        episode[BEST_Q20] = 0 if winner < 0 else episode[BEST_Q20] << 9
    else:
        episode[_MATCHED] = int(auction(pool, message, scratch, matched))
        winner = int(_leader(scratch, head[_ACTIONS], episode_words, 0, _LOWEST_BID_Q15))
        episode[BEST_Q20] = 0 if winner < 0 else ptr32(scratch)[3 * winner + 2]
    last[_VALUE] = held
    return winner


@micropython.viper
def _gather(
    member: ptr32, action: int, rule: ptr32, chosen: ptr32, count: int, start: int, message: int
) -> int:
    """Copy up to MAX_SET matched rules that still match, and have the action unless it is -1.

    It goes round and down from member `start`, so that in a larger set every rule has its turn.
    """
    pool = int(rule)
    listed = int(member)
    action_bits = 0 if action < 0 else 63
    end = member[0]
    last = ptr32(end + pool)  # an empty place, which so ends the inner loop
    last[_TAG] = action
    kept = lowest = 0
    member = first = ptr32((start << 2) + listed)
    held = first[0]
    while kept ^ _MAX_SET:
        while (ptr32(member[0] + pool)[_TAG] ^ action) & action_bits:
            member = ptr32(int(member) - 4)
        if (lowest - (int(member) - listed)) >> 31:
            rule = ptr32(member[0] + pool)
            if not (rule[_CARE] & message) ^ rule[_VALUE]:
                chosen[kept] = member[0] >> 2
                kept += 1
            member = ptr32(int(member) - 4)
        elif count:  # go round, as far as the start, which now ends the inner loop
            member = ptr32((count << 2) + listed)
            first[0] = end
            lowest = start << 2
            count = 0
        else:
            break
    last[_TAG] = 0
    first[0] = held
    return kept


@micropython.viper
def _upkeep(lcs: object, message: int) -> object:
    """Breed from the rules listed as acting if they are due, or else merge and offer, or adopt."""
    head_words, pool, episode_words, _, acting, scratch, mail = lcs
    head = ptr32(head_words)
    episode = ptr32(episode_words)
    count = episode[_ACTING]
    busy = episode[_MATCHED] > _BUSY
    if head[_DISCOVER_EVERY] and int(overdue(pool, count, head_words, acting)):
        breed(lcs, count, message, 1 if busy else 2)
    elif not busy and head[_STEPS] & 3 == 0:
        head[_RANDOM] = int(randomize(scratch, 1, head[_RANDOM]))
        at = ptr32(acting)[((head[_RANDOM] >> 15) * count) >> 15]
        if int(trusted(pool, head_words, at)):
            merge(lcs, at)
        offer(pool, mail, at)
    elif not busy and ptr32(mail)[_WAITING]:
        adopt(lcs)


@micropython.viper
def _settle(lcs: object, reward: int, future_q20: int, upkeep: int) -> object:
    """Credit the last action, if there is one. Its rules then breed, with accuracy credit."""
    head_words, pool, episode_words, _, acting, scratch, _ = lcs
    head = ptr32(head_words)
    episode = ptr32(episode_words)
    count = episode[_ACTING]
    if (reward + _MAX_REWARD) >> 15:  # a call is dear, and these are seldom out of range
        reward = int(clamp(reward, -_MAX_REWARD, _MAX_REWARD))
    target_q20 = (reward << 8) + future_q20
    if (target_q20 + _WORTH_LIMIT_Q20) >> 27:
        target_q20 = int(clamp(target_q20, -_WORTH_LIMIT_Q20, _WORTH_LIMIT_Q20 - 1))
    if count and head[_REPAIR_Q15]:
        count = episode[_ACTING] = int(repair(lcs, count, episode[_LAST_MESSAGE], target_q20))
    if count and head[_BY_ACCURACY]:
        reward_accuracy(pool, count, head_words, acting, target_q20, scratch)
        if upkeep:
            _upkeep(lcs, episode[_LAST_MESSAGE])
    elif count:
        reward_strength(pool, head_words, acting, count, target_q20)
    episode[_ACTING] = 0


@micropython.viper
def _any_action(sums: ptr32, count: int, dice: int, offered: int) -> int:
    """One of the `count` actions that some matching rule offers, or of those that none does."""
    first = int(sums)
    count = (((dice & 0x7FFF) * count) >> 15) + 1
    while count:
        if (1 if sums[1] else 0) ^ offered ^ 1:
            count -= 1
        sums = ptr32(int(sums) + 12)
    return (int(sums) - first) // 12 - 1


@micropython.viper
def best(lcs: object, message: int) -> int:
    """The best action for the message, or 0 if no rule matches. Nothing is learned or covered."""
    winner = int(_appraise(lcs, message))
    return 0 if winner < 0 else winner


@micropython.viper
def step(lcs: object, message: int, reward: int) -> int:
    """Learn from the last action's reward, and choose the next action for the message."""
    head_words, pool, episode_words, matched, acting, scratch, _ = lcs
    head = ptr32(head_words)
    episode = ptr32(episode_words)
    sums = ptr32(scratch)
    action = int(_appraise(lcs, message))
    best_q20 = episode[BEST_Q20]
    dice = head[_RANDOM] = int(randomize(episode_words, 2, head[_RANDOM]))
    novel = episode[0] >> 15 < head[_NOVELTY_Q15]
    untried = episode[_UNTRIED]
    if action < 0 or (novel and untried and best_q20 < 0):  # anything beats a sure penalty
        action = int(_any_action(scratch, untried, dice, 0))
    elif dice >> 15 < head[_EXPLORE_Q29] >> 14:
        action = ((dice & 0x7FFF) * head[_ACTIONS]) >> 15
        if not novel:
            action = int(_any_action(scratch, head[_ACTIONS] - untried, dice, 1))
    offered = sums[3 * action + 1]
    _settle(lcs, reward, scale(best_q20, head[_GAMMA_Q15]), offered)

    count = episode[_MATCHED]
    start = ((dice & 0x7FFF) * count) >> 15
    if not head[_BY_ACCURACY]:
        tax_life(pool, head_words)
        tax_bidders(pool, count, head_words, matched)
        if offered:  # in the paper it is the match set that breeds
            episode[_ACTING] = int(_gather(matched, -1, pool, acting, count, start, message))
            _upkeep(lcs, message)
    if offered:
        episode[_ACTING] = int(_gather(matched, action, pool, acting, count, start, message))
    else:
        # It starts below the best, so that one lucky draw does not make it the habit.
        first_q20 = best_q20 >> 1 if best_q20 > 0 else 0
        ptr32(acting)[0] = int(cover(lcs, message, action, first_q20))
        episode[_ACTING] = 1
    episode[_LAST_MESSAGE] = message
    count_step(head_words)
    return action


@micropython.viper
def end(lcs: object, reward: int) -> object:
    """Learn from the last reward of an episode, after which nothing more is to come."""
    _settle(lcs, reward, 0, 1)


@micropython.viper
def forget(lcs: object) -> object:
    ptr32(lcs[2])[_ACTING] = 0
