"""One action a rule: the paper's selection (equations 7, 8 and 25), and frozen networks.

These work on the unpaired firings of rulebase.py, where `stride` is the table's bytes to an
action. They return action numbers averaged by strength, in Q12, which is at most 15 * 2**12.
"""

from ..native import micropython, object, ptr32


@micropython.viper
def conclude(value: ptr32, rule: ptr32, at: int, actions: int, stride: int) -> int:
    """Move each place of a firing for action 0 on to that rule's best action in table `value`."""
    rule = ptr32(int(rule) + (at << 2) + 8)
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
    rule = ptr32(int(rule) + (at << 2) + 8)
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
    firing[3] = 1
    firing[4] = 0
    for rule in range(rules):
        firing[2] = 4 * rule + 4
        best = int(conclude(table, spare, 0, actions, 4 * rules))
        kept[rule >> 2] = kept[rule >> 2] | best << ((rule & 3) << 3)


@micropython.viper
def vote(rule: ptr32, kept: ptr32, at: int, votes: ptr32, actions: int) -> int:
    """Add up the strength behind each action of a frozen network, in Q20."""
    rule = ptr32(int(rule) + (at << 2) + 8)
    for action in range(actions):
        votes[action] = 0
    mean_q12 = 0
    while rule[0]:
        place = rule[0] - 4
        action = (kept[place >> 4] >> ((place & 12) << 1)) & 0xFF
        votes[action] = votes[action] + (rule[1] << 8)
        mean_q12 = action * rule[1] + mean_q12
        rule = ptr32(int(rule) + 8)
    return mean_q12
