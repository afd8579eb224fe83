import numpy as np
import pytest
from helpers import ADVISERS

from mars_cli import Agent, InputError, Policy

WINDOWS = [f"{name}:window=7" for name in ("ucb", "ucb1", "kl-ucb", "thompson", "beta-thompson")]


@pytest.mark.parametrize("name", [*ADVISERS, *WINDOWS, "epsilon-greedy:initial=0.2,step=0.3"])
def test_an_agent_chooses_as_next_does_and_as_one_rebuilt(mars, name):
    spec, rng = "mars:delta=0.1" if name == "mars" else name, np.random.default_rng(0)
    options = {"minimize": True, "seed": 4}
    agent, late = Agent(["c", "b", "a"], spec, **options), []
    for step in range(40):
        late.append(choice := agent.choose())
        if step % 10 == 0:
            rebuilt = Agent(["c", "b", "a"], spec, history=agent.history, **options)
            text = "".join(f"{arm},{reward}\n" for arm, reward in agent.history)
            printed = mars(f"next - --arms c,b,a -p {spec} --minimize --seed 4", stdin=text).out
            assert rebuilt.choose() == choice
            assert printed == f"{choice}\n"
        if step == 20:
            agent = rebuilt
        if step > 1:
            agent.observe(late.pop(rng.integers(len(late))), rng.random())
    assert len(agent.history) == 38


@pytest.mark.parametrize(
    ("arm", "reward"),
    [("z", 1), (0, 1), ("b", np.nan), ("b", "1"), ("b", None), ("b", 2), ("b", 10**400)],
)
def test_a_bad_reward_changes_nothing(arm, reward):
    agent = Agent(["a", "b"], "beta-thompson", history=[("a", True)])
    history, split = agent.history, agent.split(9)
    with pytest.raises(InputError):
        agent.observe(arm, reward)
    assert agent.history == history
    assert agent.split(9) == split


def test_an_agents_defaults_are_those_of_next(mars):
    rng = np.random.default_rng(0)
    history = [(arm, rng.normal()) for arm in rng.choice(["a", "b"], 400).tolist()]
    text = "".join(f"{arm},{reward}\n" for arm, reward in history)
    agent = Agent(["a", "b", "c"], history=history)
    assert agent.split(50) == mars("next - --arms a,b,c --count 50", stdin=text).out.split()

    agent, named = Agent(["a", "b"]), Agent(["a", "b"], "jump-ucb")
    for _, reward in history[:60]:
        arm = agent.choose()
        assert arm == named.choose()
        agent.observe(arm, reward)
        named.observe(arm, reward)


@pytest.mark.parametrize(
    "arguments", [("ab",), (["a", "a"],), ([],), (["a"], "rb-sda"), (["a"], "nobody")]
)
def test_bad_arguments(arguments):
    with pytest.raises(InputError):
        Agent(*arguments)


def test_choosing_changes_no_plugins_state():
    class Turns(Policy):
        name = "turns"

        def start(self):
            self.turn = 0

        def choose(self):
            self.turn += 1
            return np.full(self.runs, self.turn % 2)

    agent = Agent(["a", "b"], Turns())
    assert [agent.choose(), agent.choose()] == ["b", "b"]
