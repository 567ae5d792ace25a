"""The hooks, as the real pre-commit runs them for git."""

import re
from pathlib import Path

import pytest
from repository import CHECKOUT, FILES, Repository, with_finding


@pytest.fixture
def config(tmp_path: Path, environment: dict[str, str]) -> dict[str, str]:
    """The manual's, with a local repository that has the hooks."""
    hooks = Repository.create(tmp_path / "hooks", environment)
    name = ".pre-commit-hooks.yaml"
    commit = hooks.commit({name: (CHECKOUT / name).read_text(encoding="utf-8")})
    manual = (CHECKOUT / "docs/pull-requests.md").read_text(encoding="utf-8")
    [text] = re.findall(
        r"^```yaml \.pre-commit-config\.yaml\n(.*?)^```", manual, flags=re.MULTILINE | re.DOTALL
    )
    text = text.replace("https://github.com/OWNER/codalog", str(hooks.root)).replace("COMMIT", commit)
    return {".pre-commit-config.yaml": text}


@pytest.fixture
def project(origin: Repository, config: dict[str, str]) -> Repository:
    origin.commit(config)
    assert origin.run("pre-commit", "install").returncode == 0
    return origin


def refusals(project: Repository, *command: str) -> list[str]:
    """The files of the findings, for which the command must fail."""
    done = project.run(*command)
    files = re.findall(r"^(\S+):\d+: eval", done.stdout + done.stderr, flags=re.MULTILINE)
    assert "codalog (" in done.stdout + done.stderr
    assert done.returncode == (1 if files else 0)
    return files


def test_a_commit_is_refused_only_for_what_it_brings(project: Repository) -> None:
    project.write(with_finding("staged") | with_finding("untracked"))
    project.git("add", "staged.py")
    project.write({"old.py": FILES["old.py"] + "eval('not staged')\n"})
    assert refusals(project, "git", "commit", "-m", "New") == ["staged.py"]
    project.git("rm", "--force", "staged.py")
    project.git("mv", "old.py", "renamed.py")
    assert refusals(project, "git", "commit", "-m", "Rename") == []


@pytest.mark.parametrize("selection", ["--all", "old.py"])
def test_a_commit_with_an_index_of_its_own(project: Repository, selection: str) -> None:
    project.write({"old.py": FILES["old.py"] + "eval('more')\n"})
    assert refusals(project, "git", "commit", "-m", "More", selection) == ["old.py"]
    project.write({"old.py": "import os\n" + FILES["old.py"]})
    assert refusals(project, "git", "commit", "-m", "Shift", selection) == []
    assert project.git("ls-tree", "-r", "--name-only", "HEAD").split() == sorted(
        [*FILES, ".pre-commit-config.yaml"]
    )
    assert project.git("status", "--porcelain") == ""


def test_a_commit_in_a_linked_worktree(project: Repository, tmp_path: Path) -> None:
    project.git("worktree", "add", str(tmp_path / "second"))
    second = Repository(tmp_path / "second", project.environment)
    second.write(with_finding("new"))
    second.git("add", "new.py")
    assert refusals(second, "git", "commit", "-m", "New") == ["new.py"]
    assert second.git("status", "--porcelain") == "A  new.py"


def test_the_first_commit_brings_everything(empty: Repository, config: dict[str, str]) -> None:
    empty.write(FILES | config | with_finding("untracked"))
    empty.git("add", *FILES, *config)
    empty.run("pre-commit", "install")
    assert refusals(empty, "git", "commit", "-m", "First") == ["old.py"]
    empty.write({"old.py": "def old(): pass\n"})
    assert refusals(empty, "git", "commit", "-am", "First") == []


def test_a_push_is_compared_with_what_the_remote_has(project: Repository, tmp_path: Path) -> None:
    project.git("clone", "--bare", ".", str(tmp_path / "remote"))
    project.git("remote", "add", "origin", str(tmp_path / "remote"))
    project.run("pre-commit", "uninstall")
    project.run("pre-commit", "install", "--hook-type=pre-push")
    project.commit(with_finding("new"))
    assert refusals(project, "git", "push", "origin", "main") == ["new.py"]


def test_in_a_shallow_checkout(origin: Repository, config: dict[str, str]) -> None:
    origin.commit({name: text + "      - id: codalog-all\n" for name, text in config.items()})
    origin.commit(with_finding("new"))
    clone = origin.checkout("main")
    assert refusals(clone, "pre-commit", "run", "codalog-all", "--all-files") == ["new.py", "old.py"]
    clone.git("fetch", "--deepen=1", "origin", clone.git("rev-parse", "HEAD"))
    assert refusals(clone, "pre-commit", "run", "codalog", "--from-ref=HEAD^", "--to-ref=HEAD") == ["new.py"]
