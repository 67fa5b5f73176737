"""Q(lambda) over the network: choosing an action, and learning from its reward.

`net` is a tuple of eight buffers. The first three are the model, which several learners may
share; the rest are one learner's view of its episode.

    head      shape, settings and learning state, laid out below
    knots     the wavelets (wavelets.py)
    table     the rules' values (rulebase.py), or once frozen a byte for each rule's action
    state     the inputs, in Q12
    episode   the traces' bookkeeping and the latest action values, laid out below
    grades    two sets: the last state's and this one's
    firings   a ring: one for each step with a trace, and one spare for the new state
    scratch   room for one firing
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

# From wavelets.py.
_GRADE_WORDS = const(7)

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

# The episode.
VALUES_Q20 = const(0)  # one for each of up to 16 actions
_BEST_Q20 = const(16)
_TRACED = const(17)  # how many earlier steps have a trace
_NEWEST = const(18)  # the word where the last step's firing starts
_LAST_GRADES = const(19)  # the word where its grades start
_SPARE = const(20)  # the word where the appraised state's firing starts
_VARIED = const(21)  # 0 if its actions all have one value
# These follow from the shape, and never change.
FIRING_WORDS = const(22)
ACTION_BYTES = const(23)  # of the table
EPISODE_WORDS = const(24)

_MAX_REWARD = const(4 * _ONE)
_MAX_ERROR_Q20 = const(128 << 20)
_MAX_PULL_Q27 = const(4 << 27)  # a larger error tunes the wavelets no harder


@micropython.viper
def _appraise(net: object, tuning: int) -> int:
    """Fire the state's rules into the ring's spare place, and return the best action in Q12."""
    head_words, knots, table, state, episode_words, grades, firings, _ = net
    head = ptr32(head_words)
    episode = ptr32(episode_words)
    inputs = head[INPUTS]
    actions = head[ACTIONS]
    at = episode[_NEWEST] + episode[FIRING_WORDS]
    if at > head[TRACE_STEPS] * episode[FIRING_WORDS]:
        at = 0
    episode[_SPARE] = at
    grade_at = inputs * _GRADE_WORDS - episode[_LAST_GRADES]
    read(grades, knots, grade_at, state, inputs, head[TERMS], tuning)
    fire(firings, grades, at, grade_at, inputs, head[TERMS], 1 - (head[FROZEN] | head[BY_RULE]))

    mean_q12 = 0
    if head[FROZEN]:
        mean_q12 = int(vote(firings, table, at, episode_words, actions))
    else:
        if head[BY_RULE]:
            mean_q12 = int(conclude(table, firings, at, actions, episode[ACTION_BYTES]))
            actions = 1  # each rule now points at its own
        blend(firings, table, at, episode_words, actions, episode[ACTION_BYTES])
    winner = varied = 0
    for action in range(1, actions):
        rise_q20 = episode[VALUES_Q20 + action] - episode[VALUES_Q20 + winner]  # within 2**28
        varied |= rise_q20
        if rise_q20 > 0:
            winner = action
    episode[_VARIED] = varied
    ptr32(firings)[at] = winner * episode[ACTION_BYTES]
    episode[_BEST_Q20] = episode[VALUES_Q20 + winner]
    return mean_q12 if head[BY_RULE] else winner << 12


@micropython.viper
def _learn(net: object, reward: int, goes_on: int) -> object:
    """Learn from the last action. If the episode goes on, the next state has been appraised."""
    head_words, knots, table, _, episode_words, grades, firings, scratch = net
    head = ptr32(head_words)
    episode = ptr32(episode_words)
    inputs = head[INPUTS]
    at = episode[_NEWEST]

    # Each Q is within 2**27 and the reward within 2**22.
    if reward > _MAX_REWARD or reward < -_MAX_REWARD:
        reward = _MAX_REWARD if reward > 0 else -_MAX_REWARD
    blend(firings, table, at, scratch, 1, 0)
    error_q20 = (reward << 8) - ptr32(scratch)[0]
    if goes_on:
        error_q20 += int(scale(episode[_BEST_Q20], head[GAMMA_Q15]))
    if error_q20 > _MAX_ERROR_Q20 or error_q20 < -_MAX_ERROR_Q20:
        error_q20 = _MAX_ERROR_Q20 if error_q20 > 0 else -_MAX_ERROR_Q20

    if head[TUNE_RATE_Q15] and head[TERMS] > 1:
        pull_q27 = _MAX_PULL_Q27 if error_q20 > 0 else -_MAX_PULL_Q27
        if -(_MAX_PULL_Q27 >> 7) < error_q20 < _MAX_PULL_Q27 >> 7:
            pull_q27 = error_q20 << 7
        pull_q27 = int(scale(pull_q27, head[TUNE_RATE_Q15]))
        grade_at = episode[_LAST_GRADES]
        contrast(scratch, firings, at, table, grades, grade_at, inputs)
        tune(grades, knots, grade_at, inputs, head[TERMS], pull_q27)
        if goes_on and head[RESIDUAL_Q15]:
            pull_q27 = int(scale(-pull_q27, (head[GAMMA_Q15] * head[RESIDUAL_Q15] + 0x4000) >> 15))
            grade_at = inputs * _GRADE_WORDS - grade_at
            contrast(scratch, firings, episode[_SPARE], table, grades, grade_at, inputs)
            tune(grades, knots, grade_at, inputs, head[TERMS], pull_q27)

    size = episode[FIRING_WORDS]
    step_q22 = int(scale(error_q20 << 2, head[RATE_Q15]))
    decay_q15 = (head[GAMMA_Q15] * head[LAMBDA_Q15] + 0x4000) >> 15
    last = head[TRACE_STEPS] * size
    reinforce(firings, table, at, size, last, episode[_TRACED], step_q22, decay_q15)


@micropython.viper
def best(net: object) -> int:
    """The best action in the state. The traces and the model stay as they are."""
    return (int(_appraise(net, 0)) + 2048) >> 12


@micropython.viper
def step(net: object, reward: int) -> int:
    """Learn from the last action's reward, and choose the next action in the state."""
    head_words, _, _, _, episode_words, _, firings, scratch = net
    head = ptr32(head_words)
    episode = ptr32(episode_words)
    if head[FROZEN]:
        return int(best(net))
    action_q12 = int(_appraise(net, head[TUNE_RATE_Q15]))
    if episode[_TRACED]:
        _learn(net, reward, 1)

    at = episode[_SPARE]
    chance_q15 = head[_EXPLORE_Q29] >> 14
    dice = int(randomize(scratch, 1 << head[INPUTS] if head[BY_RULE] else 1, head[_RANDOM]))
    head[_RANDOM] = dice
    if head[BY_RULE]:
        stride = episode[ACTION_BYTES]
        action_q12 += int(wander(firings, scratch, at, head[ACTIONS], stride, chance_q15))
    elif dice >> 15 < chance_q15 or not episode[_VARIED]:  # with nothing known, try anything
        action = ((dice & 0x7FFF) * head[ACTIONS]) >> 15
        ptr32(firings)[at] = action * episode[ACTION_BYTES]
        action_q12 = action << 12

    episode[_NEWEST] = at
    episode[_LAST_GRADES] = head[INPUTS] * _GRADE_WORDS - episode[_LAST_GRADES]
    if episode[_TRACED] < head[TRACE_STEPS]:
        episode[_TRACED] = episode[_TRACED] + 1
    count_step(head_words)
    return (action_q12 + 2048) >> 12


@micropython.viper
def end(net: object, reward: int) -> object:
    """Learn from the last reward of an episode, after which nothing more is to come."""
    if ptr32(net[4])[_TRACED]:
        _learn(net, reward, 0)
    forget(net)


@micropython.viper
def forget(net: object) -> object:
    """Drop the traces, so that the next step starts an episode."""
    ptr32(net[4])[_TRACED] = 0
