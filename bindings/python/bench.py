"""Times evolution on a local Dask cluster: 8 workers beside 1 with trials that wait, and the coordinator's own cost."""

import os
import sys
import tempfile
import time
from pathlib import Path

import foreknow
from distributed import Client, LocalCluster

EXPERIMENT = Path(__file__).parent / "../../examples/zombies/zombies.toml"
# With --brief it only shows that it works.
WAIT, MANY, GENERATIONS = (0, 2, 1) if "--brief" in sys.argv else (1, 8, 15)


def waiting(trial: foreknow.Trial) -> list[foreknow.Measures]:
    time.sleep(WAIT)
    return [{"DamageDone": len(tree.actions)} for tree in trial.trees]


def instant(trial: foreknow.Trial) -> list[foreknow.Measures]:
    return [{"DamageDone": len(tree.actions)} for tree in trial.trees]


def timed(workers: int, arena: foreknow.Arena, worlds: int, generations: int) -> float:
    """The seconds that a whole run takes. The scheduler is in this process, so its CPU time counts with ours."""
    with (
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            protocol="tcp://",
            processes=True,
            scheduler_kwargs={"dashboard": False},
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
        ) as cluster,
        Client(cluster) as client,
        tempfile.TemporaryDirectory() as out,
    ):
        settings = {"worlds": worlds, "final": {"pick": "paper", "keep": 1, "score_trials": worlds // 2}}
        start, busy = time.perf_counter(), time.process_time()
        foreknow.evolve(EXPERIMENT, out, arena=arena, generations=generations, settings=settings, scheduler=client)
        return time.perf_counter() - start if arena is waiting else time.process_time() - busy


if __name__ == "__main__":
    one, eight = (timed(workers, waiting, worlds=16, generations=2) for workers in (1, MANY))
    print(f"48 trials of {WAIT} s: {one:.1f} s on 1 worker, {eight:.1f} s on {MANY}, {one / eight:.2f} times as fast")
    cost = timed(min(2, os.cpu_count() or 1), instant, worlds=32, generations=GENERATIONS) / (32 * (GENERATIONS + 1))
    print(f"the coordinator's CPU time for a trial of 50 trees: {1000 * cost:.1f} ms")
