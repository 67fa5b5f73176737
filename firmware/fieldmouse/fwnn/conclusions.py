"""One action a rule: the paper's selection (equations 7, 8 and 25), and frozen networks.

These work on the firings of rulebase.py.
"""

from ..native import micropython, object, ptr32


@micropython.viper
def conclude(rule: ptr32, value: ptr32, at: int, count: int, actions: int) -> int:
    """Point each rule of a firing at its best action's value.

    Returns those actions' numbers averaged by strength, in Q12: at most 15 * 2**12.
    """
    rule = ptr32(int(rule) + (at << 2))
    table = value
    mean_q12 = 0
    while count:
        value = ptr32(int(table) + (rule[0] << 2))
        action = actions - 1
        best = action
        best_q22 = value[action]
        while action:
            action -= 1
            if value[action] >= best_q22:  # the first of equals wins
                best = action
                best_q22 = value[action]
        rule[0] = rule[0] + best
        mean_q12 = rule[1] * best + mean_q12
        rule = ptr32(int(rule) + 8)
        count -= 1
    return mean_q12


@micropython.viper
def wander(rule: ptr32, dice: ptr32, at: int, count: int, actions: int, chance_q15: int) -> int:
    """Let each concluded rule take a random action by chance. Returns the mean's change, in Q12."""
    rule = ptr32(int(rule) + (at << 2))
    change_q12 = 0
    while count:
        if dice[0] >> 15 < chance_q15:
            move = (((dice[0] & 0x7FFF) * actions) >> 15) - rule[0] % actions
            rule[0] = rule[0] + move
            change_q12 = rule[1] * move + change_q12
        rule = ptr32(int(rule) + 8)
        dice = ptr32(int(dice) + 4)
        count -= 1
    return change_q12


@micropython.viper
def keep_best(kept_words: object, pair: object, table: object, rules: int, actions: int) -> object:
    """Store each rule's best action in a byte of `kept_words`. `pair` is two spare words."""
    kept = ptr32(kept_words)
    rule = ptr32(pair)
    for number in range(rules):
        rule[0] = number * actions
        rule[1] = 1
        best = int(conclude(pair, table, 0, 1, actions))
        kept[number >> 2] = kept[number >> 2] | best << ((number & 3) << 3)


@micropython.viper
def vote(
    rule: ptr32, kept: ptr32, at: int, count: int, votes: ptr32, votes_at: int, actions: int
) -> int:
    """Add up the strength behind each action of a frozen network, in Q20, from word `votes_at` on.

    Returns the actions' numbers averaged by strength, in Q12.
    """
    rule = ptr32(int(rule) + (at << 2))
    votes = ptr32(int(votes) + (votes_at << 2))
    for action in range(actions):
        votes[action] = 0
    mean_q12 = 0
    while count:
        action = (kept[rule[0] >> 2] >> ((rule[0] & 3) << 3)) & 0xFF
        votes[action] = votes[action] + (rule[1] << 8)
        mean_q12 = rule[1] * action + mean_q12
        rule = ptr32(int(rule) + 8)
        count -= 1
    return mean_q12
