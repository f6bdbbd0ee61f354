"""A game that is a plain function. Workers import it too."""

import random

import foreknow


def mine(trial):
    rng = random.Random(trial.seed)
    first = [[command.action for command in foreknow.Agents(tree).tick()] for tree in trial.trees]
    return [{"Gold": (actions == ["Dig"]) + rng.random() / 10} for actions in first]
