"""An environment that has the program under test, and none of the user's settings."""

import os
import sys
from pathlib import Path

import pytest
from repository import FILES, Repository


@pytest.fixture
def environment(tmp_path: Path) -> dict[str, str]:
    if not Path(os.environ.get("CODALOG", "")).is_file():
        pytest.exit("CODALOG must name the program", returncode=1)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/codalog").symlink_to(Path(os.environ["CODALOG"]).resolve())
    return {
        "PATH": os.pathsep.join([str(tmp_path / "bin"), os.path.dirname(sys.executable), os.defpath]),
        "HOME": str(tmp_path / "home"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_AUTHOR_NAME": "Test",
        "GIT_AUTHOR_EMAIL": "test@example.invalid",
        "GIT_COMMITTER_NAME": "Test",
        "GIT_COMMITTER_EMAIL": "test@example.invalid",
    }


@pytest.fixture
def empty(tmp_path: Path, environment: dict[str, str]) -> Repository:
    return Repository.create(tmp_path / "the origin", environment)


@pytest.fixture
def origin(empty: Repository) -> Repository:
    """Its one commit has a finding."""
    empty.commit(FILES)
    return empty
