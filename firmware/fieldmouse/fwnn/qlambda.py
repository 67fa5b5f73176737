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

from ..fixed import clamp, randomize, scale
from ..native import const, micropython, object, ptr32
from .conclusions import conclude, vote, wander
from .rulebase import blend, contrast, fire, gather, reinforce
from .wavelets import read, tune

_ONE = const(4096)
_GRADE_WORDS = const(7)

# The head. Model files hold these words in this order.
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
EXPLORE_FINAL_Q15 = const(11)
EXPLORE_Q29 = const(12)
EXPLORE_FALL_Q29 = const(13)  # by each step
STEPS = const(14)
RANDOM = const(15)
HEAD_WORDS = const(16)

# The episode.
TRACED = const(0)  # how many earlier steps have a trace
_NEWEST = const(1)  # the last step's place in the ring
_LAST_GRADES = const(2)  # the word where the last state's grades start
_BEST = const(3)
_BEST_Q20 = const(4)
VALUES_Q20 = const(5)  # one for each of up to 16 actions
_TAKEN = const(21)  # the action at each place in the ring
EPISODE_WORDS = const(21)  # plus one for each place

MAX_STEPS = const(0x3FFFFFFF)
_MAX_ERROR_Q20 = const(128 << 20)
_MAX_TUNING_ERROR_Q20 = const(4 << 20)


@micropython.viper
def _appraise(net: object, place: int, tuning: int) -> int:
    """Fire the state's rules into a spare place of the ring, and return the best action in Q12."""
    head_words, knots, table, state, episode_words, grades, firings, _ = net
    head = ptr32(head_words)
    episode = ptr32(episode_words)
    inputs = head[INPUTS]
    actions = head[ACTIONS]
    count = 1 << inputs
    at = 2 * count * place
    grade_at = inputs * _GRADE_WORDS - episode[_LAST_GRADES]
    read(grades, knots, grade_at, state, inputs, head[TERMS], tuning)
    fire(firings, grades, at, grade_at, inputs, head[TERMS], 1 if head[FROZEN] else actions)

    mean_q12 = 0
    if head[FROZEN]:
        mean_q12 = int(vote(firings, table, at, count, episode_words, VALUES_Q20, actions))
    elif head[BY_RULE]:
        mean_q12 = int(conclude(firings, table, at, count, actions))
        episode[_BEST_Q20] = int(blend(firings, table, at, count, 0))
    else:
        for action in range(actions):
            episode[VALUES_Q20 + action] = int(blend(firings, table, at, count, action))
    if head[BY_RULE]:
        episode[_BEST] = 0  # each rule already points at its own
        return mean_q12

    winner = 0
    for action in range(actions):
        if episode[VALUES_Q20 + action] > episode[VALUES_Q20 + winner]:
            winner = action
    episode[_BEST] = winner
    episode[_BEST_Q20] = episode[VALUES_Q20 + winner]
    return winner << 12


@micropython.viper
def _learn(net: object, reward: int, next_place: int) -> object:
    """Learn from the last action. `next_place` has the appraised next state, or is -1 for none."""
    head_words, knots, table, _, episode_words, grades, firings, scratch = net
    head = ptr32(head_words)
    episode = ptr32(episode_words)
    inputs = head[INPUTS]
    count = 1 << inputs
    place = episode[_NEWEST]
    taken = episode[_TAKEN + place]

    # Each Q is within 2**27 and the reward within 2**22.
    error_q20 = int(clamp(reward, -4 * _ONE, 4 * _ONE)) << 8
    error_q20 -= int(blend(firings, table, 2 * count * place, count, taken))
    if next_place >= 0:
        error_q20 += int(scale(episode[_BEST_Q20], head[GAMMA_Q15]))

    if head[TUNE_RATE_Q15] and head[TERMS] > 1:
        pull_q27 = int(clamp(error_q20, -_MAX_TUNING_ERROR_Q20, _MAX_TUNING_ERROR_Q20)) << 7
        pull_q27 = int(scale(pull_q27, head[TUNE_RATE_Q15]))
        grade_at = episode[_LAST_GRADES]
        gather(scratch, firings, 2 * count * place, count, table, taken)
        contrast(scratch, grades, grade_at, inputs)
        tune(grades, knots, grade_at, inputs, head[TERMS], pull_q27)
        if next_place >= 0 and head[RESIDUAL_Q15]:
            pull_q27 = int(scale(scale(-pull_q27, head[GAMMA_Q15]), head[RESIDUAL_Q15]))
            grade_at = inputs * _GRADE_WORDS - grade_at
            gather(scratch, firings, 2 * count * next_place, count, table, episode[_BEST])
            contrast(scratch, grades, grade_at, inputs)
            tune(grades, knots, grade_at, inputs, head[TERMS], pull_q27)

    step_q22 = int(clamp(error_q20, -_MAX_ERROR_Q20, _MAX_ERROR_Q20)) << 2
    step_q22 = int(scale(step_q22, head[RATE_Q15]))
    decay_q15 = int(scale(head[GAMMA_Q15], head[LAMBDA_Q15]))
    left = episode[TRACED]
    while left and step_q22:
        reinforce(firings, table, 2 * count * place, count, episode[_TAKEN + place], step_q22)
        step_q22 = int(scale(step_q22, decay_q15))
        place = place - 1 if place else head[TRACE_STEPS]
        left -= 1


@micropython.viper
def best(net: object) -> int:
    """The best action in the state. The episode and the model stay as they are."""
    spare = ptr32(net[4])[_NEWEST] + 1
    if spare > ptr32(net[0])[TRACE_STEPS]:
        spare = 0
    return (int(_appraise(net, spare, 0)) + 2048) >> 12


@micropython.viper
def step(net: object, reward: int) -> int:
    """Learn from the last action's reward, and choose the next action in the state."""
    head_words, _, _, _, episode_words, _, firings, scratch = net
    head = ptr32(head_words)
    episode = ptr32(episode_words)
    if head[FROZEN]:
        return int(best(net))
    place = episode[_NEWEST] + 1
    if place > head[TRACE_STEPS]:
        place = 0
    action_q12 = int(_appraise(net, place, head[TUNE_RATE_Q15]))
    if episode[TRACED]:
        _learn(net, reward, place)

    chance_q15 = head[EXPLORE_Q29] >> 14
    count = 1 << head[INPUTS] if head[BY_RULE] else 1
    dice = int(randomize(scratch, count, head[RANDOM]))
    head[RANDOM] = dice
    if head[BY_RULE]:
        action_q12 += int(
            wander(firings, scratch, 2 * count * place, count, head[ACTIONS], chance_q15)
        )
    elif dice >> 15 < chance_q15:
        action_q12 = ((dice & 0x7FFF) * head[ACTIONS]) >> 15 << 12
    action = (action_q12 + 2048) >> 12

    episode[_TAKEN + place] = 0 if head[BY_RULE] else action
    episode[_NEWEST] = place
    episode[_LAST_GRADES] = head[INPUTS] * _GRADE_WORDS - episode[_LAST_GRADES]
    if episode[TRACED] < head[TRACE_STEPS]:
        episode[TRACED] = episode[TRACED] + 1
    if head[STEPS] < MAX_STEPS:
        head[STEPS] = head[STEPS] + 1
    head[EXPLORE_Q29] = head[EXPLORE_Q29] - head[EXPLORE_FALL_Q29]
    if head[EXPLORE_Q29] < head[EXPLORE_FINAL_Q15] << 14:
        head[EXPLORE_Q29] = head[EXPLORE_FINAL_Q15] << 14
    return action


@micropython.viper
def end(net: object, reward: int) -> object:
    """Learn from the last reward of an episode, after which nothing more is to come."""
    if ptr32(net[4])[TRACED]:
        _learn(net, reward, -1)
    forget(net)


@micropython.viper
def forget(net: object) -> object:
    """Drop the traces, so that the next step starts an episode."""
    ptr32(net[4])[TRACED] = 0
