import numpy as np
import pytest

from benchmarks.harness.scripted import ScriptedHost
from fieldmouse import ONE
from fieldmouse.fwnn import FuzzyQ, wavelets
from fieldmouse.link import messages
from fieldmouse.soccer import SKILLS, Player
from fieldmouse_host.live.explanation import Explainer, explain, explain_reported, rule_in_words
from fieldmouse_host.models import shipped
from fieldmouse_host.models.rules import PAPER_TERMS, input_set, soccer_terms
from fieldmouse_sim.learners.arrays import as_network, set_values, state_of, table_of
from support.bench import Bench
from support.driving import PITCH, WORLD


@pytest.mark.parametrize(
    ("terms", "selection", "frozen"),
    [(3, "value", False), (3, "rule", False), (3, "value", True), (2, "value", False)],
)
@pytest.mark.parametrize("learning", [True, False])
def test_explanations_agree_with_the_float_reference(terms, selection, frozen, learning):
    rng = np.random.default_rng(1)
    net = FuzzyQ(7, terms, 5, selection=selection, rate=0, tune_rate=0)
    table_of(net)[:] = rng.integers(-(2**22), 2**22, 5 * terms**7)
    if frozen:
        net.freeze()
    player, reference = Player(net, 1, learning=learning), as_network(net)
    names = soccer_terms(0, 7, terms)
    assert explain(player) == ((), (), ())
    checked = 0
    for state in rng.integers(0, ONE, (20, 7), dtype="i2"):
        net.step(state, 0) if learning else net.best(state)
        strengths, q = reference.activate(state / ONE).strengths, reference.q
        places = {rule_in_words(i, names): i for i in np.flatnonzero(strengths).tolist()}
        for action, skill in enumerate(SKILLS[:5]):
            values, rules, shown = explain(player, action)
            assert values == pytest.approx(strengths @ q, abs=0.01)
            listed = [places[rule.partition(": ")[0]] for rule in rules]
            assert shown == pytest.approx(strengths[listed], abs=0.005)
            rival, close = [other for other in np.argsort(values)[::-1] if other != action][:2]
            favour = strengths * (q[:, action] - q[:, rival]) * (q.argmax(axis=1) == action)
            most = np.sort(favour)[:-3:-1]
            if most[1] > 0.005 and values[rival] - values[close] > 0.001:
                assert favour[listed] == pytest.approx(most, abs=0.005)
                assert all(rule.endswith(f": {skill}") for rule in rules)
                checked += 1
    assert checked > 50


def test_a_skill_that_is_no_rules_best_is_explained_by_the_rules_that_prefer_it():
    net = FuzzyQ(7, 3, 5, shaping=False)
    values = np.zeros((3**7, 5))
    values[0, :3], values[1, :3] = (1, 0, 0.9), (0, 1, 0.8)
    set_values(net, values)
    assert net.best(np.array([ONE // 4 - 50, *[0] * 6], "i2")) == 2
    _, rules, (strength,) = explain(Player(net, 1), 2)
    assert rules == (f"{rule_in_words(1, PAPER_TERMS)}: {SKILLS[2]} rather than {SKILLS[0]}",)
    assert 0.4 < strength < 0.5


def test_a_rule_that_has_learned_nothing_names_no_action():
    net = FuzzyQ(7, 3, 5, shaping=False)
    net.step(np.full(7, ONE, "i2"), 0)
    rule = rule_in_words(3**7 - 1, PAPER_TERMS)
    assert explain(Player(net, 1))[1] == (f"{rule}: nothing learned yet",)


def test_a_rule_is_worded_from_its_index():
    assert rule_in_words(2 + 3 * 1 + 3**6 * 2, PAPER_TERMS) == (
        "If ball near our goal, still or rolling across, opponent easier to reach than ball, "
        "opponent better placed, team-mate better placed, I am near their goal, shot more open"
    )


def test_a_linked_robots_gauges_give_its_values_and_rules():
    places_q11 = [4096, 2048 + 900, 0, 100, 0, 0, 4000]
    shape = 5 << 10 | 7 << 6 | 3 << 3
    gauges = dict(enumerate([256, -64, 0, 0, 128, *places_q11])) | {14: shape}
    first = 2 + 3 * 1 + 3**6 * 2
    assert explain_reported(gauges) == (
        (1, -0.25, 0, 0, 0.5),
        (rule_in_words(first, PAPER_TERMS), rule_in_words(first + 3, PAPER_TERMS)),
        pytest.approx(np.array([1148, 900]) * 1948 * 1952 / 2048**3, abs=1e-4),
    )
    assert explain_reported(gauges | {14: shape + 1})[1][0].startswith("If I am worst placed, ")
    assert explain_reported(gauges | {14: shape + 7})[1][0].startswith("If input 0 is high, ")
    too_many = dict.fromkeys(range(14), 256) | {14: 8 << 10 | 8 << 6 | 3 << 3}
    assert explain_reported(too_many) == ((1,) * 8, (), ())
    assert explain_reported({0: 256}) == explain_reported(dict.fromkeys(gauges, 0)) == ((), (), ())


@pytest.mark.parametrize("learning", [True, False])
def test_a_linked_robots_gauges_tell_what_it_is_thinking(model, learning):
    net = FuzzyQ.load(model)
    wavelets.spread(net.model)  # where both are worded alike
    net.configure(tune_rate=0)
    bench, host = Bench(2, net=net, learning=learning), ScriptedHost()
    ((_, challenge),) = host.hear(bench.hear(host.hello()))
    bench.hear(host.join(challenge[:2]) + host.say(messages.ARM, PITCH))
    reports = host.hear(bench.hear(b"".join(host.world(WORLD) for _ in range(14))))
    values, rules, _ = explain_reported({f[4] - 1: f[5] for _, f in reports if f[4]})
    own_values, *_ = explain(bench.robot.player)
    assert values == pytest.approx(own_values, abs=0.005)
    strengths = as_network(net).activate(state_of(net) / ONE).strengths
    names = soccer_terms(input_set(bench.robot.player), net.inputs, net.terms)
    assert rules[0] == rule_in_words(int(strengths.argmax()), names)


def test_a_linked_robots_rules_have_conclusions_only_while_it_holds_the_hosts_model():
    path = shipped.path("mirosot")
    bench, host = Bench(2, net=FuzzyQ.load(path), learning=False), ScriptedHost()
    ((_, challenge),) = host.hear(bench.hear(host.hello()))
    bench.hear(host.join(challenge[:2]) + host.say(messages.ARM, PITCH))
    reports = host.hear(bench.hear(b"".join(host.world(WORLD) for _ in range(16))))
    gauges, action = {f[4] - 1: f[5] for _, f in reports if f[4]}, reports[-1][1][1]
    negated = FuzzyQ.load(path)
    table_of(negated)[:] //= -2
    same, *others = map(Explainer, (FuzzyQ.load(path), negated, FuzzyQ(7, 2, 5)))
    for _ in range(60):
        found = same.explain(gauges, action)
        assert {one.explain(gauges, action) for one in others} == {explain_reported(gauges)}
    own = explain(bench.robot.player, action)
    assert found.rules == own.rules
    assert found.strengths == pytest.approx(own.strengths, abs=0.005)
    assert all(f": {SKILLS[action]}" in rule for rule in found.rules)
