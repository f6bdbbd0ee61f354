"""A game in an engine that is not ours, and a real Dask cluster."""

import os
import signal
import subprocess
from pathlib import Path

import foreknow
import pytest
from distributed import Client
from mine import mine

ZOMBIES = {"game": {"map": "small", "seconds": 10}, "agents": 10, "generations": 8, "worlds": 2}
YARD = {"generations": 3, "verify": False, "population": 8}
SHORT = {"final": {"finalists": 3, "polish": 0, "score_trials": 2}}


@pytest.fixture(scope="module")
def client():
    guide = {}
    exec((Path(__file__).parent / "your-game.md").read_text().split("```python\n")[-1].split("```")[0], guide)
    with guide["cluster"] as cluster, Client(cluster) as client:
        yield client


def run_from_the_guide(pattern, *words):
    subprocess.run([os.environ["MANUAL"], "run", "docs/your-game.md", pattern, *words], check=True)


def results(folder):
    return [Path(folder, name).read_bytes() for name in ("best.xml", "generations.csv", "report.html")]


def adapters():
    return [
        line
        for line in subprocess.check_output(["ps", "-eo", "args"], text=True).splitlines()
        if line == "python3 adapter.py"
    ]


def test_verified_evolution_improves_a_poor_watchman_in_panda3d():
    run_from_the_guide("^foreknow (new|adapter)|--out run$")
    assert not foreknow.check("yard/watchman.xml").ok and foreknow.check("run/best.xml").ok
    poor, best = (foreknow.score("yard/yard.toml", tree, trials=10) for tree in ("yard/watchman.xml", "run/best.xml"))
    assert best.mean - best.ci95 > poor.mean + poor.ci95 and poor.measures["Catches"] == 0 < best.measures["Catches"]
    assert not adapters()


def test_the_guide_shows_the_whole_adapter_in_under_80_lines():
    adapter = Path("yard/adapter.py").read_text()
    assert adapter in (Path(__file__).parent / "your-game.md").read_text() and adapter.count("\n") < 80


@pytest.mark.parametrize(
    ("experiment", "settings", "arena"),
    [
        ("zombies/verified.toml", ZOMBIES | {"start": "zombies/manual-3.xml"}, None),
        ("miner.toml", {}, mine),
        ("yard/yard.toml", YARD, None),
    ],
)
def test_two_workers_give_the_same_files_as_one_thread_though_one_is_killed(client, experiment, settings, arena):
    client.wait_for_workers(2)
    victim, killed = min(client.run(os.getpid).values()), []

    def kill(progress):
        if progress.generation == 1:
            killed.append(os.kill(victim, signal.SIGKILL))

    foreknow.evolve(experiment, "alone", arena=arena, settings=settings | SHORT, jobs=1)
    address = client.scheduler.address
    foreknow.evolve(experiment, "spread", arena=arena, settings=settings | SHORT, scheduler=address, on_progress=kill)
    assert killed and results("spread") == results("alone") and not adapters()


def test_the_command_line_takes_a_scheduler(client, monkeypatch):
    monkeypatch.chdir("yard")
    monkeypatch.setenv("SCHEDULER", client.scheduler.address)
    brief = ["--generations", "2", "--set", "verify=false", "--set", "final.polish=0"]
    words = ["foreknow", "evolve", "yard.toml", *brief]
    subprocess.run([*words, "--out", "alone"], check=True)
    run_from_the_guide("--scheduler", *brief)
    assert results("run") == results("alone") and not adapters()
    failing = ["--set", "game.command=['python3', '-c', 'raise SystemExit(\"no licence\")']", "--out", "failing"]
    failed = subprocess.run([*words, *failing, "--scheduler", client.scheduler.address], capture_output=True, text=True)
    assert failed.returncode == 2 and "no licence" in failed.stderr
