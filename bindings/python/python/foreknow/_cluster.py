"""Trials on a Dask cluster. Dask does the scheduling, and plays again what a lost worker had.

Run as a module, this is the relay behind ``foreknow evolve --scheduler``.
"""

import json
import sys
import uuid
from typing import Any

try:
    from distributed import Client
except ImportError as error:
    raise ImportError("a scheduler needs the extra: pip install 'foreknow[dask]'") from error

from . import _worker
from ._trials import Arena, joined

# More batches than threads even out trials of unequal length.
_BATCHES_PER_THREAD = 2


class Cluster:
    def __init__(self, scheduler: object) -> None:
        self._is_ours = not isinstance(scheduler, Client)
        self._client: Any = Client(scheduler, set_as_default=False) if self._is_ours else scheduler
        self._run = uuid.uuid4().hex

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if self._client.status == "running":
                self._client.run(_worker.release, self._run, on_error="ignore")
        finally:
            if self._is_ours:
                self._client.close()

    def play(self, game: str | Arena, trials: list[str]) -> str:
        """``game`` is a function, or else describes the experiment's own."""
        count = min(len(trials), _BATCHES_PER_THREAD * max(1, sum(self._client.nthreads().values())))
        batches = [trials[len(trials) * at // count : len(trials) * (at + 1) // count] for at in range(count)]
        # As one text, a batch is not searched for references to other tasks.
        futures = self._client.map(
            _worker.play, [json.dumps(each) for each in batches], run=self._run, game=game, pure=False
        )
        try:
            return joined([result for batch in self._client.gather(futures) for result in batch])
        except BaseException:
            self._client.cancel(futures)
            raise


def _relay(address: str) -> None:
    def say(**message: object) -> None:
        print(json.dumps({"foreknow": 1, **message}), flush=True)

    with Cluster(address) as cluster:
        say()
        for request in map(json.loads, sys.stdin):
            try:
                say(id=request["id"], results=json.loads(cluster.play(request["game"], request["trials"])))
            except Exception as error:
                say(id=request["id"], error=str(error))


if __name__ == "__main__":
    _relay(sys.argv[1])
