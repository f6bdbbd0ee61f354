import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    shutil.copytree(HERE / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
