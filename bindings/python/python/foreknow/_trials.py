"""What an arena is given, and what it returns."""

import base64
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from ._trees import Tree


@dataclass(frozen=True)
class Trial:
    """One world to play: the seed of all that is random in it, and the tree of each agent."""

    seed: int
    trees: list[Tree]


Measures: TypeAlias = Mapping[str, float]
Arena: TypeAlias = Callable[[Trial], Sequence[Measures]]
"""A function that plays a trial, and returns the measures of each agent in order."""


def read_trial(text: str) -> Trial:
    trial = json.loads(text)
    trees = [Tree(base64.b64decode(each["baked"]), each["xml"], each["population"]) for each in trial["trees"]]
    return Trial(trial["seed"], [trees[tree] for tree in trial["agents"]])


def write_measures(agents: Sequence[Measures]) -> str:
    try:
        return json.dumps([{name: float(value) for name, value in agent.items()} for agent in agents])
    except (AttributeError, TypeError, ValueError) as error:
        raise TypeError(f"an arena must return a list with a dict of numbers for each agent: {error}") from None


def play(arena: Arena, trial: str) -> str:
    return write_measures(arena(read_trial(trial)))


def joined(results: Sequence[str]) -> str:
    return f"[{','.join(results)}]"
