"""Makes the yard an arena: reads trials from standard input, and prints each agent's measures."""

import base64
import json
import sys
from typing import Any

import foreknow
from yard import Yard

TICKS = 300


def say(**message: Any) -> None:
    print(json.dumps({"foreknow": 1, **message}), flush=True)


def play(trial: dict[str, Any]) -> list[dict[str, float]]:
    trees = [foreknow.Tree.from_bytes(base64.b64decode(tree["baked"])) for tree in trial["trees"]]
    minds = [foreknow.Agents(trees[tree], seed=trial["seed"]) for tree in trial["agents"]]
    yard = Yard(trial["seed"], watchmen=len(minds))
    for _ in range(TICKS):
        for mind, watchman in zip(minds, yard.watchmen, strict=True):
            mind.set(0, "sees_thief", watchman.sees_thief)
            for command in mind.tick():
                if command.kind == "start":
                    watchman.begin(command.action)
                else:
                    watchman.stop()
        for number, action, succeeded in yard.step():
            minds[number].finish(0, action, succeeded)
    return [{"Catches": each.catches, "SecondsInSight": each.seconds_in_sight} for each in yard.watchmen]


say(measures=["Catches", "SecondsInSight"])
for line in sys.stdin:
    request = json.loads(line)
    say(id=request["id"], agents=play(request))
