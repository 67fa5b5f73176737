"""One action a rule: the paper's selection (equations 7, 8 and 25), and frozen networks.

These work on firings of rulebase.py that have a rule to a cube, listed from word `at` of `rule`.
`stride` is the table's bytes to an action. They return action numbers averaged by strength, in Q12,
which is at most 15 * 2**12.
"""

from ..native import micropython, object, ptr32


@micropython.viper
def conclude(value: ptr32, rule: ptr32, at: int, actions: int, stride: int) -> int:
    """Move each place of a firing for action 0 on to that rule's best action in table `value`."""
    rule = ptr32(int(rule) + (at << 2))
    table = int(value) + (actions - 1) * stride - 4
    mean_q12 = 0
    while rule[0]:
        value = ptr32(rule[0] + table)
        best = action = actions - 1
        best_q22 = value[0]
        while action:
            action -= 1
            value = ptr32(int(value) - stride)
            if not (value[0] - best_q22) >> 31:  # within 2**30; the first of equals wins
                best = action
                best_q22 = value[0]
        rule[0] = best * stride + rule[0]
        mean_q12 = best * rule[1] + mean_q12
        rule = ptr32(int(rule) + 8)
    return mean_q12


@micropython.viper
def wander(rule: ptr32, dice: ptr32, at: int, actions: int, stride: int, chance_q15: int) -> int:
    """Let each concluded rule take a random action by chance. Returns the change in the mean."""
    rule = ptr32(int(rule) + (at << 2))
    change_q12 = 0
    while rule[0]:
        if dice[0] >> 15 < chance_q15:
            move = (((dice[0] & 0x7FFF) * actions) >> 15) - (rule[0] - 4) // stride
            rule[0] = move * stride + rule[0]
            change_q12 = move * rule[1] + change_q12
        rule = ptr32(int(rule) + 8)
        dice = ptr32(int(dice) + 4)
    return change_q12


@micropython.viper
def keep_best(kept_words: object, table: object, rules: int, actions: int, spare: object) -> object:
    """Store each rule's best action in a byte of the zeroed `kept_words`, by firing it alone."""
    kept = ptr32(kept_words)
    firing = ptr32(spare)
    firing[1] = 1
    firing[2] = 0
    for rule in range(rules):
        firing[0] = 4 * rule + 4
        best = int(conclude(table, spare, 0, actions, 4 * rules))
        kept[rule >> 2] = kept[rule >> 2] | best << ((rule & 3) << 3)


@micropython.viper
def vote(rule: ptr32, kept: ptr32, at: int, actions: int, by_rule: int) -> int:
    """Total the strength behind each action of a frozen network in the first words, in Q20.

    Unless `by_rule`, the result is the action with most.
    """
    votes = rule
    rule = ptr32(int(rule) + (at << 2))
    for action in range(actions):
        votes[action] = 0
    mean_q12 = 0
    while rule[0]:
        place = rule[0] - 4
        action = (kept[place >> 4] >> ((place & 12) << 1)) & 0xFF
        votes[action] = votes[action] + (rule[1] << 8)
        mean_q12 = action * rule[1] + mean_q12
        rule = ptr32(int(rule) + 8)
    winner = 0
    for action in range(actions):
        if votes[action] > votes[winner]:
            winner = action
    return mean_q12 if by_rule else winner << 12
