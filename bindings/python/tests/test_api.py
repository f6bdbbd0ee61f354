import os
import pickle
import re
import signal
import subprocess
import threading
import xml.etree.ElementTree as ET
from pathlib import Path

import foreknow
import pytest
from mine import mine

SMALL = {"game": {"map": "small", "seconds": 10}, "agents": 10, "final": {"finalists": 3, "polish": 0}}


def texts(svg):
    return [each.text for each in ET.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_check_gives_verdicts_and_a_counterexample_that_run_plays():
    assert foreknow.check("guard.xml").ok
    (outcome,) = foreknow.check("guard.xml", "AG !halted(Attack)").specs
    assert (outcome.verdict, outcome.ok) == (False, False)
    assert foreknow.run("guard.xml", outcome.script)[-1].halted == ["Attack"]
    assert "step 2" in texts(outcome.trace._repr_svg_())
    assert [spec.ok for spec in foreknow.check("ocean/paper-design.toml").specs] == [True, True, False, True]


def test_an_abstracted_rule_is_unknown_and_every_verdict_has_its_assumptions(tmp_path):
    nodes = '<Sequence><Script code="s := dt * dt - dt * dt"/><ScriptCondition code="s > 0.001"/><Alarm/></Sequence>'
    (tmp_path / "t.xml").write_text(f'<root BTCPP_format="4"><BehaviorTree ID="T">{nodes}</BehaviorTree></root>')
    (tmp_path / "t.rules.toml").write_text(
        "format = 1\nfacts.dt = { type = 'float', min = 0.01, max = 0.1 }\nvariables.s = 'float'"
    )
    report = foreknow.check(tmp_path / "t.xml", "EF ticked(Alarm)", budget=10_000)
    (outcome,) = report.specs
    assert (outcome.verdict, outcome.ok, report.ok) == (None, False, False)
    assert "`dt` may have any value" in outcome.reason
    assert [(each.kind, each.name) for each in outcome.assumptions] == [("tree-writes", "s")]


def test_plan_finds_steps_and_policies_and_keeps_to_a_budget():
    assert foreknow.plan("vault.json", "EF exit").trace.actions == ["rob the sergeant", "unlock the gate"]
    assert foreknow.plan("vault.json", "<<npc>> F exit", start=2).policy["2"] == "take the stairs"
    assert foreknow.plan("vault.json", "EF exit", budget=1).verdict is None


def test_an_exception_carries_its_diagnostics_also_through_pickle():
    with pytest.raises(foreknow.ForeknowError, match="did you mean `exit`") as raised:
        foreknow.plan("vault.json", "EF exot")
    (diagnostic,) = pickle.loads(pickle.dumps(raised.value)).diagnostics
    assert (diagnostic.severity, diagnostic.line, diagnostic.column) == ("error", 1, 4)


def test_a_vec3_is_three_numbers(tmp_path):
    (tmp_path / "t.xml").write_text('<root BTCPP_format="4"><BehaviorTree ID="T"><Go/></BehaviorTree></root>')
    (tmp_path / "t.rules.toml").write_text('format = 1\nfacts.home = "vec3"')
    agents = foreknow.Agents(foreknow.Tree.read(tmp_path / "t.xml"), 1)
    assert agents.get(0, "home") is None
    agents.set(0, "home", (1.5, 0, -2))
    assert agents.get(0, "home") == (1.5, 0.0, -2.0)
    agents.set(0, "home", None)
    assert agents.get(0, "home") is None


def test_a_number_out_of_range_is_named_or_clamped():
    guards = foreknow.Agents(foreknow.Tree.read("guard.xml"))
    with pytest.raises(ValueError, match="`health` is given a value outside its declared range"):
        guards.set(0, "health", 120)
    guards.set(0, "health", 120, clamp=True)
    assert guards.get(0, "health") == 100


def test_a_save_loads_into_an_edited_tree(tmp_path):
    guards = foreknow.Agents(foreknow.Tree.read("guard.xml"), 2)
    guards.set(1, "health", 70)
    guards.tick()
    for name in ["guard.xml", "guard.rules.toml"]:
        (tmp_path / name).write_text(Path(name).read_text().replace("health", "hp").replace("DrinkPotion", "Eat"))
    patched = foreknow.Agents(foreknow.Tree.read(tmp_path / "guard.xml"), 0)
    report = patched.load(guards.save(), {"health": "hp"})
    assert (len(patched), patched.get(1, "hp")) == (2, 70)
    assert foreknow.LoadItem("DrinkPotion", "node", "halted", [0]) in report
    with pytest.raises(foreknow.ForeknowError):
        patched.load(guards.snapshot())


def test_chosen_agents_are_recorded_and_nodes_are_profiled():
    guards = foreknow.Agents(foreknow.Tree.read("guard.xml"), 100)
    sizes = []
    for chosen in [None, [7]]:
        guards.record(1 << 20, chosen)
        guards.profile()
        guards.tick()
        sizes.append(len(guards.recording()))
    assert sizes[1] < sizes[0]
    assert {each.name: each.calls for each in guards.node_profiles()}["DrinkPotion"] == 100


def test_agents_run_a_tree_and_a_tree_draws_itself():
    tree = pickle.loads(pickle.dumps(foreknow.Tree.read("guard.xml")))
    guards = foreknow.Agents(tree, 2)
    guards.set(0, "health", 100)
    saved = guards.snapshot()
    assert [each.action for each in guards.tick()] == ["WalkToWaypoint", "DrinkPotion"]
    assert guards.finish(1, "DrinkPotion") and guards.tick() == [] and guards.get(1, "potions") == 1
    guards.restore(saved)
    assert guards.get(1, "potions") == 2
    with pytest.raises(KeyError, match="did you mean `health`"):
        guards.set(0, "helth", 1)
    with pytest.raises(ValueError, match="range"):
        guards.set(0, "health", 101)
    assert all("Flee" in texts(each._repr_svg_()) for each in (tree, foreknow.Tree.from_bytes(tree.to_bytes())))


def test_a_function_is_an_arena_and_ask_and_tell_give_the_same():
    seen = []
    result = foreknow.evolve("miner.toml", "run", arena=mine, seed=5, jobs=2, on_progress=seen.append)
    assert result.best.tree.actions == ["Dig"] and [each.generation for each in seen[:4]] == [1, 2, 3, 4]
    assert 9 < foreknow.score("miner.toml", "run/best.xml", arena=mine, trials=3).mean < 10
    evolution = foreknow.Evolution("miner.toml", seed=5)
    while trials := evolution.ask():
        evolution.tell([mine(trial) for trial in trials])
        evolution = foreknow.Evolution("miner.toml", seed=5, checkpoint=evolution.checkpoint())
    evolution.result("told")
    assert Path("told/report.html").read_bytes() == Path("run/report.html").read_bytes()


def test_the_old_names_still_work():
    evolution = foreknow.Evolution("miner.toml", seed=5)
    while trials := evolution.ask():
        evolution.tell([mine(trial) for trial in trials])
    harvest = evolution.harvest()
    assert isinstance(harvest, foreknow.Harvest) and harvest.best.tree.xml == evolution.result().best.tree.xml
    assert foreknow.Ruling("r", "kept", False) == foreknow.RuleResult("r", "kept", False)
    (outcome,) = foreknow.check("guard.xml", "AG !halted(Attack)").specs
    assert "Attack" in outcome.story and outcome.story == outcome.trace_text


def test_an_arenas_exception_comes_through_and_the_run_resumes():
    played = []

    def flaky(trial):
        played.append(trial)
        return mine(trial) if len(played) < 3 else 1 / 0

    with pytest.raises(ZeroDivisionError):
        foreknow.evolve("miner.toml", "run", arena=flaky, seed=9)
    with pytest.raises(TypeError, match="a dict of numbers"):
        foreknow.evolve("miner.toml", "run", arena=lambda trial: None, resume=True)
    with pytest.raises(foreknow.ForeknowError, match="has 0 items"):
        foreknow.evolve("miner.toml", "run", arena=lambda trial: [], resume=True)
    seen = []
    foreknow.evolve("miner.toml", "run", arena=mine, resume=True, on_progress=seen.append)
    assert seen[0].generation == 3


def test_the_built_in_game_scores_as_the_command_does():
    words = ["foreknow", "score", "zombies/small-3.toml", "zombies/manual-3.xml", "--trials", "2", "--json"]
    assert f'"mean":{foreknow.score(*words[2:4], trials=2).mean},' in subprocess.check_output(words, text=True)


ENDLESS = """MODULE main VAR a : unsigned word[40];
ASSIGN init(a) := 0ud40_0; next(a) := a * a + a + 0ud40_1;
SPEC AG EF a = 0ud40_0"""


@pytest.mark.parametrize(
    "work",
    [
        lambda: foreknow.check("endless.smv"),
        lambda: foreknow.evolve("zombies/zombies.toml", "run", generations=10**6, settings=SMALL),
        lambda: foreknow.score("zombies/zombies.toml", "zombies/start.xml", trials=10**9, settings=SMALL),
        lambda: foreknow.evolve("miner.toml", "run", settings={"game": {"command": ["sleep", "600"], "timeout": 600}}),
    ],
)
def test_ctrl_c_stops_it_and_another_thread_could_send_that_so_the_gil_was_free(work):
    Path("endless.smv").write_text(ENDLESS)
    # A job in the background starts with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        work()


def test_the_readmes_example_runs():
    page = (Path(__file__).parent / "README.md").read_text()
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert "<Dig/>" in Path("run/best.xml").read_text()


def test_the_scenario_of_the_statechart_ends_in_the_known_hash():
    tree = foreknow.Tree.read("warden/warden.toml")
    agents, actions = foreknow.Agents(tree, 100, seed=7), tree.actions
    numbers = []
    for tick in range(1000):
        for agent in range(100):
            x = (agent * 1000003 + tick // 8) * 2654435761 % 2**32
            r = (x ^ x >> 15) * 2246822519 % 2**32
            r ^= r >> 13
            agents.set(agent, "sees_enemy", r % 4 == 0)
            agents.set(agent, "heard_noise", (r >> 2) % 4 == 0)
            agents.set(agent, "health", (r >> 4) % 101)
            agents.set(agent, "distance", (r >> 12) % 4)
            agents.finish(agent, actions[(r + tick) % 2**32 % len(actions)], (r >> 20) % 4 != 0)
        for each in agents.tick((tick % 7 + 1) / 60):
            numbers += [each.agent, actions.index(each.action), ["start", "halt", "do"].index(each.kind)]
    hashed = 0xCBF29CE484222325
    for number in [*numbers, *agents.snapshot()]:
        hashed = (hashed ^ number) * 0x100000001B3 % 2**64
    assert f"{hashed:016x}" == Path("hash.txt").read_text().split()[1]
    with pytest.raises(ValueError, match="from 0 up"):
        agents.tick(-1)


def test_a_machine_is_run_by_a_script():
    ticks = foreknow.run_machine("drone.toml", {"ticks": 3, "facts": {"dt_msec": 250}})
    assert [tick.commands for tick in ticks] == [[], [], ["take_off"], []]
    assert ticks[-1].states == ["Spinning", "On"]
