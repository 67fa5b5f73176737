"""A step of the classifier system: match, credit the last action, choose, and one piece of upkeep.

Covering, breeding, merging and adopting each cost a scan of the pool, so a step does at most one.
"""

from ..fixed import clamp, scale
from ..learner import count_step
from ..native import const, micropython, object, ptr32
from .accuracy import predict, reward_accuracy
from .discovery import breed, cover, overdue, repair
from .merging import merge, trusted
from .pool import match, roll
from .sharing import adopt, offer
from .strength import auction, reward_strength, tax_bidders, tax_life

# From pool.py.
_ACTIONS = const(1)
_CAPACITY = const(2)
_BY_ACCURACY = const(3)
_DISCOVER_EVERY = const(5)
_GAMMA_Q15 = const(6)
_EXPLORE_Q29 = const(12)
_STEPS = const(14)
_NOVELTY_Q15 = const(19)
_REPAIR_Q15 = const(20)
_CARE = const(0)
_VALUE = const(1)
_TAG = const(2)
_WORTH_Q20 = const(3)
_WORTH_LIMIT_Q20 = const(64 << 20)
_MAX_SET = const(48)

# The episode, which starts with room for what a child inherits.
_MATCHED = const(7)  # how many rules are in each list
_ACTING = const(8)
_LAST_MESSAGE = const(9)
BEST_Q20 = const(10)  # the worth of the best action
_UNTRIED = const(11)  # how many actions have no matching rule
EPISODE_WORDS = const(12)

_BUSY = const(384)  # a step with more matching rules has time only to breed one child
_MAX_REWARD = const(4 * 4096)


@micropython.viper
def _appraise(lcs: object, message: int) -> int:
    """Match the message, and return the best action that any rule offers, or -1."""
    head_words, pool, episode_words, matched, _, scratch, _ = lcs
    head = ptr32(head_words)
    episode = ptr32(episode_words)
    sums = ptr32(scratch)
    count = episode[_MATCHED] = int(match(pool, message, matched, head[_CAPACITY]))
    if head[_BY_ACCURACY]:
        predict(pool, scratch, head_words, matched, count)
    else:
        auction(pool, scratch, matched, count, head[_ACTIONS])
    winner = -1
    untried = 0
    most = -(1 << 29)
    action = head[_ACTIONS]
    while action:
        action -= 1
        if not sums[2 * action + 1]:
            untried += 1
        elif not (sums[2 * action] - most) >> 31:  # within 2**30; the first of equals wins
            winner = action
            most = sums[2 * action]
    episode[_UNTRIED] = untried
    episode[BEST_Q20] = 0
    if winner >= 0:
        bidder = sums[2 * winner + 1] - 1
        episode[BEST_Q20] = most if head[_BY_ACCURACY] else ptr32(pool)[bidder + _WORTH_Q20]
    return winner


@micropython.viper
def _gather(
    rule: ptr32, chosen: ptr32, members: ptr32, count: int, start: int, message: int, action: int
) -> int:
    """Copy up to MAX_SET of a list's rules that still match, and have the action unless it is -1.

    It goes round from member `start`, so that in a larger set every rule has its turn.
    """
    pool = int(rule)
    action_bits = 0 if action < 0 else 63
    kept = 0
    left = count
    while left:
        start = start - 1 if start else count - 1
        rule = ptr32((members[start] << 2) + pool)
        if not ((rule[_TAG] ^ action) & action_bits or (rule[_CARE] & message) ^ rule[_VALUE]):
            chosen[kept] = members[start]
            kept += 1
            if kept == _MAX_SET:
                break
        left -= 1
    return kept


@micropython.viper
def _credit(lcs: object, reward: int, future_q20: int) -> object:
    head_words, pool, episode_words, _, acting, scratch, _ = lcs
    count = ptr32(episode_words)[_ACTING]
    target_q20 = (int(clamp(reward, -_MAX_REWARD, _MAX_REWARD)) << 8) + future_q20
    target_q20 = int(clamp(target_q20, -_WORTH_LIMIT_Q20, _WORTH_LIMIT_Q20 - 1))
    if ptr32(head_words)[_REPAIR_Q15]:
        count = int(repair(lcs, count, ptr32(episode_words)[_LAST_MESSAGE], target_q20))
        ptr32(episode_words)[_ACTING] = count
    if count == 0:
        return None
    if ptr32(head_words)[_BY_ACCURACY]:
        reward_accuracy(pool, head_words, acting, count, target_q20, scratch)
    else:
        reward_strength(pool, head_words, acting, count, target_q20)


@micropython.viper
def _upkeep(lcs: object, message: int) -> object:
    """Breed from the rules listed as acting if they are due, or else merge and offer, or adopt."""
    head_words, pool, episode_words, _, acting, _, _ = lcs
    head = ptr32(head_words)
    count = ptr32(episode_words)[_ACTING]
    busy = ptr32(episode_words)[_MATCHED] > _BUSY
    if head[_DISCOVER_EVERY] and int(overdue(pool, head_words, acting, count)):
        breed(lcs, count, message, 1 if busy else 2, episode_words)
    elif not busy and head[_STEPS] & 3 == 0:
        at = ptr32(acting)[((int(roll(lcs, 1)) >> 15) * count) >> 15]
        if int(trusted(pool, head_words, at)):
            merge(lcs, at)
        offer(lcs, at)
    elif not busy:
        adopt(lcs)


@micropython.viper
def _settle(lcs: object, reward: int, future_q20: int, upkeep: int) -> object:
    """Credit the last action. Its rules then breed, with accuracy credit."""
    episode = ptr32(lcs[2])
    if episode[_ACTING]:
        _credit(lcs, reward, future_q20)
        if upkeep and episode[_ACTING] and ptr32(lcs[0])[_BY_ACCURACY]:
            _upkeep(lcs, episode[_LAST_MESSAGE])
    episode[_ACTING] = 0


@micropython.viper
def _any_action(sums: ptr32, count: int, dice: int, offered: int) -> int:
    """One of the `count` actions that some matching rule offers, or of those that none does."""
    skip = ((dice & 0x7FFF) * count) >> 15
    action = -1
    while skip >= 0:
        action += 1
        if (1 if sums[2 * action + 1] else 0) == offered:
            skip -= 1
    return action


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
    # Each of these takes the first prediction's place, and leaves the weights.
    novel = int(roll(lcs, 1)) >> 15 < head[_NOVELTY_Q15]
    dice = int(roll(lcs, 1))
    untried = episode[_UNTRIED]
    if action < 0 or (novel and untried and best_q20 < 0):  # anything beats a sure penalty
        action = int(_any_action(scratch, untried, dice, 0))
    elif dice >> 15 < head[_EXPLORE_Q29] >> 14:
        action = ((dice & 0x7FFF) * head[_ACTIONS]) >> 15
        if not novel:
            action = int(_any_action(scratch, head[_ACTIONS] - untried, dice, 1))
    offered = sums[2 * action + 1]
    _settle(lcs, reward, scale(best_q20, head[_GAMMA_Q15]), offered)

    count = episode[_MATCHED]
    start = ((dice & 0x7FFF) * count) >> 15
    if not head[_BY_ACCURACY]:
        tax_life(pool, head_words)
        tax_bidders(pool, head_words, matched, count)
        if offered:  # in the paper it is the match set that breeds
            episode[_ACTING] = int(_gather(pool, acting, matched, count, start, message, -1))
            _upkeep(lcs, message)
    episode[_ACTING] = int(_gather(pool, acting, matched, count, start, message, action))
    if not offered:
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
