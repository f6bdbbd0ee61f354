"""Behaviour trees, and agents that run them on the runtime that games ship."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from . import _native
from ._models import Path

Value: TypeAlias = bool | int | float | str | tuple[float, float, float]


class Tree:
    """A compiled behaviour tree. It can be pickled, and a notebook shows it as a picture."""

    def __init__(self, baked: bytes, xml: str | None = None, population: str | None = None) -> None:
        self._baked = baked
        self._native = _native.Tree(baked)
        self.xml = xml
        """Its file, unless it came from bytes."""
        self.population = population
        """The name of its population, if it came from evolution."""

    @classmethod
    def read(cls, path: Path, *, rules: Path | None = None) -> "Tree":
        """Reads a BehaviorTree.CPP file with the rules file beside it, or a machine that runs trees."""
        return cls(*_native.Tree.read(path, rules))

    @classmethod
    def from_bytes(cls, baked: bytes) -> "Tree":
        """Loads what ``foreknow bake`` or :meth:`to_bytes` wrote."""
        return cls(baked)

    def to_bytes(self) -> bytes:
        """It as a baked file."""
        return self._baked

    @property
    def actions(self) -> list[str]:
        """The distinct IDs of its leaves."""
        return self._native.actions()

    def svg(self) -> str:
        """It as a picture."""
        return self._native.svg(self.xml)

    _repr_svg_ = svg

    def __repr__(self) -> str:
        return f"<Tree of {self._native.node_count()} nodes>"

    def __reduce__(self) -> tuple[type["Tree"], tuple[bytes, str | None, str | None]]:
        return Tree, (self._baked, self.xml, self.population)


class Command(NamedTuple):
    """Something for the game to do. ``kind`` is "start", "halt", or "do" for what needs no report."""

    agent: int
    action: str
    kind: str
    node: int


class LoadItem(NamedTuple):
    """What a load did with a "value" or a "node", for some agents: "kept", "reset", "halted" or "dropped"."""

    name: str
    subject: str
    outcome: str
    agents: list[int]


class NodeProfile(NamedTuple):
    """What one node has cost, over all agents. Its own time leaves out its children's."""

    name: str
    calls: int
    halts: int
    nanoseconds: int
    own_nanoseconds: int


class Agents:
    """Agents that run one tree, numbered from 0. Facts go in, and commands come out."""

    def __init__(self, tree: Tree, count: int = 1, *, seed: int = 0) -> None:
        self._agents = _native.Agents(tree._native, count, seed)
        self.fault: str | None = None
        """The first fault of the last tick. A node with a fault fails, and the tick goes on."""

    def __len__(self) -> int:
        return self._agents.count()

    @property
    def keys(self) -> list[str]:
        """The names of the blackboard's entries: those of the rules file, and those that the tree uses."""
        return self._agents.keys()

    def set(self, agent: int, key: str, value: Value | None, *, clamp: bool = False) -> None:
        """Sets a fact, or any other entry. A number out of range is an error, or with ``clamp`` the nearest end."""
        self._agents.set(agent, key, value, clamp)

    def get(self, agent: int, key: str) -> Value | None:
        """Reads an entry."""
        return self._agents.get(agent, key)

    def port(self, command: Command, name: str) -> Value | None:
        """Reads a port of a command's leaf: its entry's value if it is written {key}, and else its text."""
        return self._agents.port(command.agent, command.node, name)

    def tick(self, dt: float | None = None) -> list[Command]:
        """Ticks every agent, ``dt`` seconds after the last. An agent's halts come before its starts."""
        if dt is not None:
            self._agents.set_dt(dt)
        commands, self.fault = self._agents.tick()
        return [Command(*each) for each in commands]

    def finish(self, agent: int, action: str, succeeded: bool = True, *, node: int | None = None) -> bool:
        """Reports that an action has ended, and says whether it was running."""
        return self._agents.finish(agent, action, succeeded, node)

    def answer(self, agent: int, condition: str, holds: bool) -> bool:
        """Says what a condition without a contract answers from now on, and whether the tree has it."""
        return self._agents.answer(agent, condition, holds)

    def save(self) -> bytes:
        """The agents as a saved game. Unlike a snapshot, it loads after the tree has been edited."""
        return self._agents.save()

    def load(self, save: bytes, renames: Mapping[str, str] | None = None) -> list[LoadItem]:
        """Replaces the agents with those of a save, without any command. ``renames`` maps old names to new ones."""
        return [LoadItem(*each) for each in self._agents.load(save, list((renames or {}).items()))]

    def record(self, size: int, agents: Iterable[int] | None = None) -> None:
        """Keeps the latest ticks of these agents, or of all, in ``size`` bytes. 0 stops it."""
        self._agents.record(size, None if agents is None else list(agents))

    def recording(self) -> bytes:
        """The latest ticks, as a file for ``foreknow why``."""
        return self._agents.recording()

    def profile(self, is_on: bool = True) -> None:
        """Counts each node's calls and time from zero, or stops that. It slows the ticks."""
        self._agents.profile(is_on)

    def node_profiles(self) -> list[NodeProfile]:
        """What has been counted, for each node in document order."""
        return [NodeProfile(*each) for each in self._agents.node_profiles()]

    def snapshot(self) -> bytes:
        """All that the agents remember."""
        return self._agents.snapshot()

    def restore(self, snapshot: bytes) -> None:
        """Goes back to a snapshot, without any command."""
        self._agents.restore(snapshot)
