"""Goal-oriented action planning, on the runtime that games ship."""

from dataclasses import dataclass, field

from . import _native
from ._models import Path


@dataclass(frozen=True)
class Action:
    """Something that an NPC can do. ``Go(yard)`` has the ``id`` "Go", and the ``arguments`` ``{"to": "yard"}``."""

    name: str
    id: str
    arguments: dict[str, str] = field(hash=False)


class Domain:
    """The facts, variables, actions and goals of an action file or of an SMV model. It can be pickled."""

    def __init__(self, baked: bytes) -> None:
        self._baked = baked
        self._native = _native.Domain(baked)
        self.keys: tuple[str, ...] = tuple(self._native.keys())
        """The names of the facts and the variables."""
        self.actions: tuple[Action, ...] = tuple(
            Action(name, action_id, dict(arguments)) for name, action_id, arguments in self._native.actions()
        )
        """An action with parameters comes once for each choice of their values."""
        self.goals: tuple[str, ...] = tuple(self._native.goals())
        """The names of the goals, the most wanted first."""

    @classmethod
    def read(cls, path: Path) -> "Domain":
        """Reads an action file, or an SMV model, whose goals are its CTL specs. No state is listed."""
        return cls(_native.Domain.read(path))

    @classmethod
    def from_bytes(cls, baked: bytes) -> "Domain":
        """Loads what ``foreknow bake`` or :meth:`to_bytes` wrote."""
        return cls(baked)

    def to_bytes(self) -> bytes:
        """It as a baked file."""
        return self._baked

    def __repr__(self) -> str:
        return f"<Domain of {len(self.actions)} actions>"

    def __reduce__(self) -> tuple[type["Domain"], tuple[bytes]]:
        return Domain, (self._baked,)

    def _action(self, number: int | None) -> Action | None:
        return None if number is None else self.actions[number]

    def _goal(self, number: int | None) -> str | None:
        return None if number is None else self.goals[number]


@dataclass(frozen=True)
class Choice:
    """What an agent is to do next.

    ``verdict`` is True if there is a plan or none is needed, and False if no goal is both wanted and within reach. If
    it is None, ``reason`` says why, and ``action`` is only a guess. With True and no action, the goal ``is_met`` or the
    agent can only wait for the player.
    """

    verdict: bool | None
    reason: str | None
    goal: str | None
    action: Action | None
    is_met: bool
    _choice: _native.Choice = field(repr=False, compare=False)


@dataclass(frozen=True)
class Steps:
    """A whole plan, which is empty unless ``verdict`` is True. An action is None where the agent can only wait.

    If it goes on for ever, ``loop_from`` is the step that follows the last.
    """

    verdict: bool | None
    reason: str | None
    goal: str | None
    actions: list[Action | None]
    cost: int
    loop_from: int | None


class Agent:
    """One NPC's facts and variables in a domain. Each starts with its initial value."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self._agent = _native.Agent(domain._native)

    def set(self, key: str, value: bool | int | str) -> None:
        """Sets a fact or a variable. A member of a list goes by its name."""
        self._agent.set(key, value)

    def get(self, key: str) -> bool | int | str:
        """Reads a fact or a variable."""
        return self._agent.get(key)

    def finish(self, choice: Choice) -> None:
        """Says that the chosen action has succeeded, which makes the changes in its ``set``.

        After a failure, only set the facts and choose again. Of an SMV model the game sets every variable.
        """
        self._agent.finish(choice._choice)

    def restart_goal(self) -> None:
        """Forgets how far it has got, so that a goal of several parts starts from its first."""
        self._agent.restart_goal()


class Planner:
    """Plans for any number of the agents of one domain, with room for so many ``states``.

    Each question is about ``goal``, or else the most wanted goal that calls for an action. ``budget`` is the most work,
    in about one transition a unit. If it runs out the verdict is None, and asking again resumes the search.
    """

    def __init__(self, domain: Domain, *, states: int = 100_000) -> None:
        self.domain = domain
        self._planner = _native.Planner(domain._native, states)

    def choose(self, agent: Agent, goal: str | None = None, *, budget: int | None = None) -> Choice:
        """The agent's next action."""
        choice = self._planner.choose(agent._agent, goal, budget)
        (verdict, reason), served, action, is_met = choice.parts()
        return Choice(verdict, reason, self.domain._goal(served), self.domain._action(action), is_met, choice)

    def plan(self, agent: Agent, goal: str | None = None, *, budget: int | None = None) -> Steps:
        """The whole plan. Where actions have several outcomes, that is one way for it to go."""
        (verdict, reason), served, numbers, cost, loop_from = self._planner.plan(agent._agent, goal, budget)
        actions = [self.domain._action(number) for number in numbers]
        return Steps(verdict, reason, self.domain._goal(served), actions, cost, loop_from)

    def explain(self, agent: Agent, goal: str | None = None) -> str:
        """What :meth:`choose` gives and why. Of a goal that is out of reach, which conditions cannot be met."""
        return self._planner.explain(agent._agent, goal)
