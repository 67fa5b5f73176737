"""Q(lambda) over the network: choosing an action, and learning from its reward.

`net` is a tuple of six buffers. The first three are the model, which several learners may
share; the rest are one learner's own.

    head      shape, settings and learning state, laid out below
    knots     the wavelets (wavelets.py)
    table     the rules' values (rulebase.py), or once frozen a byte for each rule's action
    state     the inputs, in Q12
    episode   the latest action values, and the traces (episode.py)
    scratch   two words for each corner and each cube of a firing
"""

from ..fixed import randomize, scale
from ..learner import count_step
from ..native import const, micropython, object, ptr32
from .conclusions import conclude, vote, wander
from .rulebase import blend, contrast, fire, reinforce
from .wavelets import read, tune

_ONE = const(4096)

# From ../learner.py.
_EXPLORE_Q29 = const(12)
_RANDOM = const(15)

# From rulebase.py.
_CUBES = const(9)

# From episode.py.
VALUES_Q20 = const(0)
_ACTION_BYTES = const(21)
_FIRING_WORDS = const(22)
_FIRST_FIRING = const(23)
_LAST_FIRING = const(24)
_NEWEST = const(25)
_SPARE = const(26)
_GRADES = const(27)
_LAST_GRADES = const(28)
_TRACED = const(29)
_BEST_Q20 = const(30)
_VARIED = const(31)
_TUNING = const(32)
_OWING = const(33)
_REWARD = const(34)
_CHOSEN = const(35)
_BOTH_GRADES = const(36)

# The head. Model files hold these words in this order; 11 to 15 are those of learner.py.
INPUTS = const(0)
TERMS = const(1)
ACTIONS = const(2)
TRACE_STEPS = const(3)
BY_RULE = const(4)  # 1 for the paper's selection
FROZEN = const(5)
GAMMA_Q15 = const(6)
LAMBDA_Q15 = const(7)
RATE_Q15 = const(8)
TUNE_RATE_Q15 = const(9)
RESIDUAL_Q15 = const(10)
HEAD_WORDS = const(16)

# What is owing.
_GOING_ON = const(1)
_ENDING = const(2)

_MAX_REWARD = const(4 * _ONE)
_MAX_ERROR_Q20 = const(128 << 20)
_MAX_PULL_Q27 = const(4 << 27)  # a larger error tunes the wavelets no harder


@micropython.viper
def learn(net: object) -> object:
    """Do the learning that `decide` left owing, if any. Every other verb does so first."""
    head_words, knots, table, _, episode_words, scratch = net
    episode = ptr32(episode_words)
    if not episode[_OWING]:
        return None
    head = ptr32(head_words)
    goes_on = episode[_OWING] & _GOING_ON
    episode[_OWING] = 0
    if episode[_TRACED]:
        # Each Q is within 2**27 and the reward within 2**22.
        reward = episode[_REWARD]
        if (reward + _MAX_REWARD) >> 15:
            reward = -_MAX_REWARD if reward >> 31 else _MAX_REWARD
        grade_at = episode[_LAST_GRADES]
        error_q20 = int(contrast(table, episode[_NEWEST], episode_words, scratch, grade_at))
        error_q20 = (reward << 8) - error_q20
        if goes_on:
            error_q20 += int(scale(episode[_BEST_Q20], head[GAMMA_Q15]))
        if (error_q20 + _MAX_ERROR_Q20) >> 28:
            error_q20 = -_MAX_ERROR_Q20 if error_q20 >> 31 else _MAX_ERROR_Q20

        if head[TUNE_RATE_Q15] and head[TERMS] - 1:
            if (error_q20 + (_MAX_PULL_Q27 >> 7)) >> 23:
                pull_q27 = -_MAX_PULL_Q27 if error_q20 >> 31 else _MAX_PULL_Q27
            else:
                pull_q27 = error_q20 << 7
            pull_q27 = int(scale(pull_q27, head[TUNE_RATE_Q15]))
            tune(knots, grade_at, episode_words, pull_q27)
            if goes_on and head[RESIDUAL_Q15]:
                share_q15 = (head[GAMMA_Q15] * head[RESIDUAL_Q15] + 0x4000) >> 15
                contrast(table, episode[_SPARE], episode_words, scratch, episode[_GRADES])
                tune(knots, episode[_GRADES], episode_words, scale(-pull_q27, share_q15))

        decay_q15 = (head[GAMMA_Q15] * head[LAMBDA_Q15] + 0x4000) >> 15
        reinforce(table, scale(error_q20 << 2, head[RATE_Q15]), episode_words, decay_q15)

    # The state that was appraised becomes the last one.
    at = episode[_NEWEST] = episode[_SPARE]
    episode[at] = episode[_CHOSEN] * episode[_ACTION_BYTES]
    if episode[_LAST_FIRING] - at:
        episode[_SPARE] = episode[_FIRING_WORDS] + at
    else:
        episode[_SPARE] = episode[_FIRST_FIRING]
    episode[_LAST_GRADES] = episode[_GRADES]
    if head[TRACE_STEPS] - episode[_TRACED]:
        episode[_TRACED] = episode[_TRACED] + 1
    return None


@micropython.viper
def best(net: object) -> int:
    """The best action in the state, which is fired into the ring's spare place."""
    head_words, knots, table, state, episode_words, _ = net
    head = ptr32(head_words)
    episode = ptr32(episode_words)
    if episode[_OWING]:
        learn(net)
    episode[_GRADES] = episode[_BOTH_GRADES] - episode[_LAST_GRADES]
    read(knots, 0, episode_words, state)
    fire(episode_words)
    at = episode[_SPARE]
    if head[FROZEN]:
        mean_q12 = int(vote(episode_words, table, at + _CUBES, head[ACTIONS], head[BY_RULE]))
    elif head[BY_RULE]:
        stride = episode[_ACTION_BYTES]
        mean_q12 = int(conclude(table, episode_words, at + _CUBES, head[ACTIONS], stride))
        blend(table, 1, episode_words)  # each rule now points at its own action
    else:
        action = int(blend(table, head[ACTIONS], episode_words))
        episode[at] = episode[_ACTION_BYTES] * action
        return action
    episode[_CHOSEN] = mean_q12
    return (mean_q12 + 2048) >> 12


@micropython.viper
def decide(net: object, reward: int) -> int:
    """Choose as `step` does, but leave its learning to a later `learn`, to spread the work."""
    head_words, _, _, _, episode_words, scratch = net
    head = ptr32(head_words)
    episode = ptr32(episode_words)
    episode[_TUNING] = head[TUNE_RATE_Q15]
    action = int(best(net))
    episode[_TUNING] = 0
    if head[FROZEN]:
        return action
    episode[_OWING] = _GOING_ON
    episode[_REWARD] = reward
    chance_q15 = head[_EXPLORE_Q29] >> 14
    if head[BY_RULE]:
        mean_q12 = episode[_CHOSEN]
        episode[_CHOSEN] = 0
        learn(net)  # at once, while each rule still points at its best action
        head[_RANDOM] = int(randomize(scratch, 1 << head[INPUTS], head[_RANDOM]))
        at = episode[_NEWEST] + _CUBES
        stride = episode[_ACTION_BYTES]
        mean_q12 += int(wander(episode_words, scratch, at, head[ACTIONS], stride, chance_q15))
        action = (mean_q12 + 2048) >> 12
    else:
        head[_RANDOM] = dice = int(randomize(scratch, 1, head[_RANDOM]))
        if dice >> 15 < chance_q15 or not episode[_VARIED]:  # with nothing known, try anything
            action = ((dice & 0x7FFF) * head[ACTIONS]) >> 15
        episode[_CHOSEN] = action
    count_step(head_words)
    return action


@micropython.viper
def step(net: object, reward: int) -> int:
    """Learn from the last action's reward, and choose the next action in the state."""
    action = int(decide(net, reward))
    learn(net)
    return action


@micropython.viper
def end(net: object, reward: int) -> object:
    """Learn from the last reward of an episode, after which nothing more is to come."""
    learn(net)
    episode = ptr32(net[4])
    episode[_OWING] = _ENDING
    episode[_CHOSEN] = 0
    episode[_REWARD] = reward
    forget(net)


@micropython.viper
def forget(net: object) -> object:
    """Drop the traces, so that the next step starts an episode."""
    learn(net)
    ptr32(net[4])[_TRACED] = 0
