import pickle
import re
from pathlib import Path

import foreknow
import pytest

SOLDIER = "soldier/soldier.toml"


def test_the_soldier_gets_the_plan_of_cost_21_and_plays_it():
    domain = pickle.loads(pickle.dumps(foreknow.Domain.read(SOLDIER)))
    planner = foreknow.Planner(domain)
    soldier = foreknow.Agent(domain)
    steps = planner.plan(soldier)
    assert (steps.verdict, steps.goal, steps.cost, len(steps.actions), steps.loop_from) == (True, "Kill", 21, 11, None)
    for action in steps.actions:
        choice = planner.choose(soldier)
        assert choice.action == action
        soldier.finish(choice)
    assert planner.choose(soldier).is_met
    assert soldier.get("target_dead") is True


def test_a_search_that_runs_out_of_budget_resumes():
    domain = foreknow.Domain.read(SOLDIER)
    planner = foreknow.Planner(domain)
    soldier = foreknow.Agent(domain)
    first = planner.plan(soldier, "Kill", budget=50)
    assert (first.verdict, first.reason, first.actions) == (None, "the budget ran out", [])
    assert any(planner.plan(soldier, "Kill", budget=50).cost == 21 for _ in range(10_000))
    assert "no room" in foreknow.Planner(domain, states=1).choose(soldier).reason


def test_a_fact_changes_the_goal_and_the_planner_says_why():
    domain = foreknow.Domain.from_bytes(foreknow.Domain.read("courier.toml").to_bytes())
    assert (domain.keys, domain.goals) == (("gate_open", "at", "has_parcel"), ("Deliver", "Rest"))
    planner = foreknow.Planner(domain)
    courier = foreknow.Agent(domain)
    assert planner.choose(courier).goal == "Rest"
    assert planner.plan(courier, "Deliver").verdict is False
    assert "Nothing brings about `gate_open`" in planner.explain(courier, "Deliver")
    courier.set("gate_open", True)
    assert planner.choose(courier).action == foreknow.Action("Go(yard)", "Go", {"to": "yard"})
    courier.set("at", "yard")
    assert "`Take` brings about `has_parcel`" in planner.explain(courier)


def test_a_model_of_2_to_the_60_states_is_a_domain():
    domain = foreknow.Domain.read("counters.smv")
    steps = foreknow.Planner(domain).plan(foreknow.Agent(domain), "open")
    assert sorted(action.name for action in steps.actions) == ["one", "one", "six"]


def test_check_and_plan_take_an_action_file():
    assert foreknow.check(SOLDIER).ok
    for found in [foreknow.plan(SOLDIER), foreknow.plan(SOLDIER, "EF target_dead")]:
        assert (found.verdict, found.cost, len(found.trace.actions)) == (True, 21, 11)
        assert "at a cost of 21" in found.explanation
        assert "<svg" in found.trace.svg()
    assert foreknow.plan("courier.toml", start="gate_open").cost == 5
    assert foreknow.plan("vault.json", "EF exit").cost is None


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: foreknow.Tree.read(SOLDIER), "an action file is planned in"),
        (lambda: foreknow.run(SOLDIER, {"ticks": [{}]}), "an action file is planned in"),
        (lambda: foreknow.run_machine(SOLDIER, {"ticks": [{}]}), "an action file is planned in"),
        (lambda: foreknow.score("miner.toml", SOLDIER, arena=lambda trial: []), "not a BehaviorTree.CPP file"),
        (lambda: foreknow.Tree.from_bytes(foreknow.Domain.read(SOLDIER).to_bytes()), "another kind"),
        (lambda: foreknow.Domain.read("guard.xml"), "this is neither"),
        (lambda: foreknow.Domain.read("nowhere.toml"), "nowhere.toml"),
        (lambda: foreknow.Domain.from_bytes(foreknow.Domain.read(SOLDIER).to_bytes()[:200]), "cut short"),
        (lambda: foreknow.plan("vault.json"), "give a `goal`"),
    ],
)
def test_a_file_of_the_wrong_kind_is_refused(call, words):
    with pytest.raises(foreknow.ForeknowError, match=words):
        call()


def test_bad_arguments_are_refused():
    domain = foreknow.Domain.read("courier.toml")
    planner = foreknow.Planner(domain)
    courier = foreknow.Agent(domain)
    soldier = foreknow.Agent(foreknow.Domain.read(SOLDIER))
    with pytest.raises(KeyError, match="did you mean `gate_open`"):
        courier.set("gate_opn", True)
    with pytest.raises(ValueError, match="moat"):
        courier.set("at", "moat")
    with pytest.raises(KeyError, match="did you mean `Deliver`"):
        planner.choose(courier, "Delivr")
    with pytest.raises(ValueError, match="another domain"):
        planner.choose(soldier)
    with pytest.raises(ValueError, match="another domain"):
        soldier.finish(planner.choose(courier))
    with pytest.raises(ValueError, match="`states` must be"):
        foreknow.Planner(domain, states=0)


def test_a_tree_that_pursues_a_goal_starts_each_action_as_a_leaf():
    soldiers = foreknow.Agents(foreknow.Tree.read("soldier/raid.xml"))
    facts = {"kick_door": "door_open", "lights": "lights_on"}
    started = []
    for _ in range(100):
        for command in soldiers.tick():
            started.append(command.action)
            assert soldiers.finish(0, command.action)
            if command.action in facts:
                soldiers.set(0, facts[command.action], True)
    assert (len(started), started[-1]) == (11, "shoot")


def test_the_readmes_soldier_shoots(capsys):
    page = (Path(__file__).parent / "README.md").read_text()
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert capsys.readouterr().out.endswith("shoot\n")
