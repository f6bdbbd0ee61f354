"""What runs on a Dask worker. It keeps a run's game between batches, so that an engine is started once."""

import json
import threading

from . import _native, _trials

# The game of a run whose client has gone without a word is ended after this many idle seconds.
_PATIENCE = 120.0

_lock = threading.Lock()
_games: dict[str, tuple[_native.Game, threading.Timer]] = {}


def _keep(run: str, description: str, game: _native.Game | None = None) -> _native.Game:
    with _lock:
        if run in _games:
            game, timer = _games[run]
            timer.cancel()
        game = game or _native.Game(description)
        timer = threading.Timer(_PATIENCE, release, [run])
        timer.daemon = True
        timer.start()
        _games[run] = game, timer
        return game


def release(run: str) -> None:
    with _lock:
        if run in _games:
            _games.pop(run)[1].cancel()


def play(batch: str, run: str, game: str | _trials.Arena) -> list[str]:
    trials = json.loads(batch)
    if not isinstance(game, str):
        return [_trials.play(game, trial) for trial in trials]
    own = _keep(run, game)
    results = [own.play(trial) for trial in trials]
    _keep(run, game, own)
    return results
