"""Checking, planning, and running a tree by a script."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, TypeAlias

from . import _native
from ._diagnostics import Diagnostic, ForeknowError, diagnostics_of

Path: TypeAlias = str | PathLike[str]

_MOST_DRAWN = 200


@dataclass(frozen=True)
class Trace:
    """A run. ``actions[k]`` leads from ``states[k]``, and with ``loop_from`` the last state leads back to that one."""

    states: list[Any]
    actions: list[Any]
    loop_from: int | None

    def svg(self) -> str:
        """Its first 200 steps as a picture. Each box shows what has changed."""
        boxes = []
        before: dict[str, Any] = {}
        for step, state in enumerate(self.states[:_MOST_DRAWN]):
            values = state if isinstance(state, dict) else {"state": state}
            changes = [f"{name} = {_text(value)}" for name, value in values.items() if before.get(name) != value]
            boxes.append("\n".join([f"step {step}", *changes]))
            before = values
        loop_from = self.loop_from if len(self.states) <= _MOST_DRAWN else None
        return _native.draw_steps(boxes, [_text(action) for action in self.actions], loop_from)

    _repr_svg_ = svg


def _text(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} = {_text(each)}" for name, each in value.items())
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


@dataclass(frozen=True)
class Assumption:
    """Something that a verdict takes for granted of the game, about the node or the entry ``name``."""

    kind: str
    name: str
    message: str
    file: str
    line: int


@dataclass(frozen=True)
class Outcome:
    """The answer to one rule or spec. ``verdict`` is True, False or None for unknown, or what a COMPUTE gives.

    ``ok`` says whether the rule passed: it takes ``expect`` into account, and is False if the verdict is unknown.
    If an abstraction left it unknown, ``reason`` says what was abstracted. ``model_only`` is always False.
    """

    name: str | None
    formula: str
    verdict: bool | int | str | None
    ok: bool
    model_only: bool
    trace: Trace | None
    story: str | None
    script: dict[str, Any] | None
    assumptions: tuple[Assumption, ...] = ()
    reason: str | None = None

    @property
    def trace_text(self) -> str | None:
        """For a tree or a machine, the trace as people read it. ``story`` is another name for it."""
        return self.story


@dataclass(frozen=True)
class Report:
    """What :func:`check` found."""

    specs: list[Outcome]
    diagnostics: list[Diagnostic]

    @property
    def ok(self) -> bool:
        """Whether every spec came out as expected. One that is unknown did not."""
        return all(spec.ok for spec in self.specs)


@dataclass(frozen=True)
class Plan:
    """What :func:`plan` found. ``verdict`` is None for unknown.

    For an action file, ``cost`` is that of all the steps, and ``explanation`` says what the first action is for, or
    which conditions keep the goal out of reach.
    """

    verdict: bool | None
    trace: Trace | None
    policy: Any
    best_effort: Any
    expanded: int
    diagnostics: list[Diagnostic]
    assumptions: tuple[Assumption, ...] = ()
    cost: int | None = None
    explanation: str | None = None


@dataclass(frozen=True)
class Tick:
    """One tick of :func:`run`."""

    ticked: list[str]
    halted: list[str]
    status: str
    changed: dict[str, Any]


def _verdict(answer: dict[str, Any]) -> Any:
    return None if answer["verdict"] == "unknown" else answer["verdict"]


def _assumptions(answer: dict[str, Any]) -> tuple[Assumption, ...]:
    return tuple(Assumption(**each) for each in answer["assumptions"])


def _request(path: Path, **given: object) -> dict[str, object]:
    start = given.pop("start", None)
    return dict.fromkeys(("rules", "action", "timeout")) | given | {"path": path, "start": _text(start) or None}


def check(
    path: Path,
    specs: str | Sequence[str] = (),
    *,
    rules: Path | None = None,
    start: str | int | None = None,
    action: str | None = None,
    timeout: float | None = None,
    budget: int | None = None,
) -> Report:
    """Checks a tree, a machine, an action file or a model: its own rules, or else ``specs``.

    ``budget`` is the most runs of a tick in one search of a tree or a machine.
    """
    request = _request(path, rules=rules, start=start, action=action, timeout=timeout)
    answer = json.loads(_native.check(request, [specs] if isinstance(specs, str) else list(specs), budget))
    outcomes = [
        Outcome(
            name=spec["name"],
            formula=spec["formula"],
            verdict=_verdict(spec),
            ok=passed,
            model_only=False,
            trace=spec["trace"] and Trace(**spec["trace"]),
            story=spec.get("story"),
            script=spec.get("script"),
            assumptions=_assumptions(spec),
            reason=spec.get("reason"),
        )
        for spec, passed in zip(answer["specs"], answer["passed"], strict=True)
    ]
    return Report(outcomes, diagnostics_of(answer))


def plan(
    path: Path,
    goal: str | None = None,
    *,
    rules: Path | None = None,
    start: str | int | None = None,
    action: str | None = None,
    budget: int | None = None,
    timeout: float | None = None,
) -> Plan:
    """Finds the steps that meet a goal, or the policy that forces it.

    An action file needs no ``goal``: it is then the one that its NPC would pursue.
    """
    answer = json.loads(
        _native.plan(_request(path, rules=rules, start=start, action=action, timeout=timeout), goal, budget)
    )
    trace = answer["plan"] and Trace(**answer["plan"])
    return Plan(
        verdict=_verdict(answer),
        trace=trace,
        policy=answer["policy"],
        best_effort=answer.get("best_effort"),
        expanded=answer["expanded"],
        diagnostics=diagnostics_of(answer),
        assumptions=_assumptions(answer),
        cost=answer.get("cost"),
        explanation=answer.get("why"),
    )


def run(path: Path, script: Path | Mapping[str, Any], *, rules: Path | None = None) -> list[Tick]:
    """Ticks a tree with a script in place of the game, such as an outcome's. A fault in a tick raises."""
    answer = _played(path, script, rules)
    if "start" in answer:
        raise ForeknowError("this is a machine that runs no trees, so call `run_machine`")
    return [Tick(**tick) for tick in answer["ticks"]]


@dataclass(frozen=True)
class MachineTick:
    """The innermost states that a machine is in after a tick, its commands, and its new values."""

    states: list[str]
    commands: list[str]
    changed: dict[str, Any]


def run_machine(path: Path, script: Path | Mapping[str, Any]) -> list[MachineTick]:
    """As :func:`run`, for a machine that runs no trees. The first item is its start."""
    answer = _played(path, script, None)
    if "start" not in answer:
        raise ForeknowError("this is run as a tree, so call `run`")
    return [MachineTick(**tick) for tick in [answer["start"], *answer["ticks"]]]


def _played(path: Path, script: Path | Mapping[str, Any], rules: Path | None) -> Any:
    file, text = ("script", json.dumps(dict(script))) if isinstance(script, Mapping) else (script, None)
    answer = json.loads(_native.run(_request(path, rules=rules), file, text))
    for each in answer["diagnostics"]:
        if each["severity"] == "error":
            raise ForeknowError(each["message"], json.dumps(answer["diagnostics"]))
    return answer
