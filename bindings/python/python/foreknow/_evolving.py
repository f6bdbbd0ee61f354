"""Evolving and scoring trees."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from . import _native
from ._diagnostics import Diagnostic, diagnostics_of
from ._models import Path
from ._trees import Tree
from ._trials import Arena, Measures, Trial, joined, play, read_trial, write_measures


@dataclass(frozen=True)
class Score:
    """The fitness when every agent runs one tree: its mean, half its 95% interval, and the mean of each measure."""

    mean: float
    ci95: float | None
    trials: int
    measures: dict[str, float]


@dataclass(frozen=True)
class RuleResult:
    """The verdict on one rule: "kept", "broken", "unknown", or "vacuous" if it could not fail.

    Only a rule that is proved is kept, so ``model_only`` is always False.
    """

    name: str
    verdict: str
    model_only: bool


@dataclass(frozen=True)
class Winner:
    """A tree that is handed over, with its score on fresh seeds."""

    tree: Tree
    nodes: int
    score: Score
    rules: list[RuleResult]

    def _repr_svg_(self) -> str:
        return self.tree.svg()


@dataclass(frozen=True)
class EvolutionResult:
    """What a run found. ``best`` is None if no tree keeps every rule, and then ``closest`` has the nearest."""

    best: Winner | None
    start: Winner
    winners: list[Winner]
    closest: list[Winner]
    diagnostics: list[Diagnostic]


# The old names. A result that was pickled under one looks for it in this module.
Harvest = EvolutionResult
Ruling = RuleResult


@dataclass(frozen=True)
class Progress:
    """How far a run has come. ``stage`` is "breeding", "racing", "scoring" or "done"."""

    stage: str
    run: int
    runs: int
    generation: int
    generations: int
    best: float
    mean: float
    rules_kept: int
    rules: int


def _winner(each: dict[str, Any]) -> Winner:
    tree = Tree(bytes(each["baked"]), each["xml"], each["population"])
    figures = Score(each["mean"], each["ci95"], each["trials"], each["measures"])
    return Winner(tree, each["nodes"], figures, [RuleResult(**rule) for rule in each["rules"]])


def _result(text: str) -> EvolutionResult:
    found = json.loads(text)
    winners, closest = ([_winner(each) for each in found[key]] for key in ("winners", "closest"))
    return EvolutionResult(
        found["best"] and winners[0], _winner(found["start"]), winners, closest, diagnostics_of(found)
    )


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_toml(str(key))} = {_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(os.fspath(value) if isinstance(value, os.PathLike) else value, ensure_ascii=False)


def _experiment(path: Path, settings: Mapping[str, object] | None, **given: int | None) -> _native.Experiment:
    changes = {**(settings or {}), **{key: value for key, value in given.items() if value is not None}}
    return _native.Experiment(path, [f"{key} = {_toml(value)}" for key, value in changes.items()])


@contextmanager
def _players(
    experiment: _native.Experiment, arena: Arena | None, jobs: int | None, scheduler: object
) -> Iterator[dict[str, object]]:
    if jobs is not None and not 1 <= jobs <= 1024:
        raise ValueError("`jobs` must be from 1 to 1024")
    players: dict[str, object] = {"function": None, "is_own_game": arena is None, "jobs": jobs}
    if scheduler is not None:
        from ._cluster import Cluster

        with Cluster(scheduler) as cluster:
            game = experiment.game() if arena is None else arena
            yield players | {"function": lambda trials: cluster.play(game, json.loads(trials))}
    elif arena is None:
        yield players
    else:
        with ThreadPoolExecutor(jobs or 1) as pool:
            each = pool.map if jobs and jobs > 1 else map
            yield players | {"function": lambda trials: joined(list(each(partial(play, arena), json.loads(trials))))}


def evolve(
    experiment: Path,
    out: Path,
    *,
    arena: Arena | None = None,
    seed: int | None = None,
    generations: int | None = None,
    settings: Mapping[str, object] | None = None,
    jobs: int | None = None,
    resume: bool = False,
    scheduler: object = None,
    on_progress: Callable[[Progress], object] | None = None,
) -> EvolutionResult:
    """Runs an experiment, and writes its checkpoints and results in the folder ``out``.

    ``arena`` takes the place of the experiment's game. It is called on this thread, or on ``jobs`` threads if that is
    given. ``settings`` changes keys of the experiment, such as ``{"selection.size": 2}``. ``scheduler`` is the address
    of a Dask scheduler, or a ``distributed.Client``. After Ctrl-C or an exception, ``resume`` goes on.
    """
    begun = _native.Experiment.begun_with(out) if resume else None
    kept = dict(zip(("seed", "generations"), begun, strict=True)) if begun else {}
    native = _experiment(experiment, {**kept, **(settings or {})}, seed=seed, generations=generations)

    def watch(progress: str) -> str:
        if on_progress:
            on_progress(Progress(**json.loads(progress)))
        return ""

    with _players(native, arena, jobs, scheduler) as players:
        return _result(native.evolve(out, resume, players, watch if on_progress else None))


def score(
    experiment: Path,
    tree: Path,
    *,
    arena: Arena | None = None,
    seed: int = 0,
    trials: int = 100,
    settings: Mapping[str, object] | None = None,
    jobs: int | None = None,
    scheduler: object = None,
) -> Score:
    """Rates the tree in a file on seeds that evolution never plays. The rest is as for :func:`evolve`."""
    native = _experiment(experiment, settings)
    with _players(native, arena, jobs, scheduler) as players:
        return Score(**json.loads(native.score(tree, seed, trials, players)))


class Evolution:
    """One run, for a caller with a loop of its own: :meth:`ask` for trials and :meth:`tell` their measures."""

    def __init__(
        self,
        experiment: Path,
        *,
        seed: int | None = None,
        generations: int | None = None,
        settings: Mapping[str, object] | None = None,
        checkpoint: str | None = None,
    ) -> None:
        self._run = _native.Evolution(_experiment(experiment, settings, seed=seed, generations=generations), checkpoint)

    def ask(self) -> list[Trial]:
        """The trials to play next. They stay the same until they are told, and there are none once it is done."""
        return [read_trial(trial) for trial in json.loads(self._run.ask())]

    def tell(self, results: Sequence[Sequence[Measures]]) -> None:
        """Takes the measures of each agent of each trial, in order."""
        self._run.tell(joined([write_measures(agents) for agents in results]))

    @property
    def progress(self) -> Progress:
        """How far it has come."""
        return Progress(**json.loads(self._run.progress()))

    def checkpoint(self) -> str:
        """All that it has been told, to go on from."""
        return self._run.checkpoint()

    def result(self, out: Path | None = None) -> EvolutionResult:
        """What a run that is done found. With ``out``, the results are written in that folder."""
        return _result(self._run.result(out))

    def harvest(self, out: Path | None = None) -> EvolutionResult:
        """Another name for :meth:`result`."""
        return self.result(out)
