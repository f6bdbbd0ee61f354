"""Check, run and evolve the behaviour trees and state machines of game NPCs."""

from ._diagnostics import Diagnostic, ForeknowError
from ._domains import Action, Agent, Choice, Domain, Planner, Steps
from ._evolving import Evolution, EvolutionResult, Harvest, Progress, RuleResult, Ruling, Score, Winner, evolve, score
from ._models import Assumption, MachineTick, Outcome, Plan, Report, Tick, Trace, check, plan, run, run_machine
from ._native import __version__
from ._trees import Agents, Command, LoadItem, NodeProfile, Tree
from ._trials import Arena, Measures, Trial

__all__ = [
    "Action",
    "Agent",
    "Agents",
    "Arena",
    "Assumption",
    "Choice",
    "Command",
    "Diagnostic",
    "Domain",
    "Evolution",
    "EvolutionResult",
    "ForeknowError",
    "Harvest",
    "LoadItem",
    "MachineTick",
    "Measures",
    "NodeProfile",
    "Outcome",
    "Plan",
    "Planner",
    "Progress",
    "Report",
    "RuleResult",
    "Ruling",
    "Score",
    "Steps",
    "Tick",
    "Trace",
    "Tree",
    "Trial",
    "Winner",
    "__version__",
    "check",
    "evolve",
    "plan",
    "run",
    "run_machine",
    "score",
]
