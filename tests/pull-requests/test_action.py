"""The action, on the checkouts that actions/checkout makes by default."""

import os
import re
import shutil
import threading
import zipfile
from pathlib import Path
from typing import Any

import pytest
import yaml
from repository import CHECKOUT, FILES, Repository, with_finding
from runner import ACTION, Comments, run_action

NO_COMMIT = "0" * 40
ODD_BRANCH = "x$(touch${IFS}ran);`touch${IFS}ran`'\""


def branch_off(origin: Repository, name: str = "work") -> str:
    """Both the branch and main gain a finding, and more commits than one fetch brings."""
    origin.git("checkout", "-b", name)
    origin.commit(with_finding("mine"))
    tips = [origin.commit({"notes.txt": str(number)}) for number in range(3)]
    origin.git("checkout", "main")
    origin.commit(with_finding("theirs"))
    return tips[-1]


def open_pull_request(origin: Repository) -> dict[str, Any]:
    """The event's base is behind main, as it is after main has moved."""
    base = origin.git("rev-parse", "HEAD")
    head = branch_off(origin)
    origin.git("checkout", "--detach", "main")
    origin.git("merge", "--no-ff", "--message=Merge", "work")
    origin.git("update-ref", "refs/pull/7/merge", "HEAD")
    origin.git("checkout", "main")
    request = {"number": 7, "title": "$(touch ran)", "base": {"sha": base}, "head": {"sha": head}}
    return {"pull_request": request}


def test_a_pull_request_gets_only_its_own_findings_and_a_review(origin: Repository) -> None:
    event = open_pull_request(origin)
    workspace = origin.checkout("refs/pull/7/merge")
    job = run_action(workspace, "pull_request", event)
    assert (job.status, job.annotated) == (1, ["mine.py"])
    assert job.output("since") == origin.git("rev-parse", "main")
    assert f"/owner/shop/blob/{workspace.git('rev-parse', 'HEAD')}/mine.py#L2" in job.summary
    assert "New file, with `mine`" in job.summary
    assert "theirs" not in job.summary
    assert Path(job.output("markdown")).read_text(encoding="utf-8") == job.summary
    assert workspace.git("status", "--porcelain") == ""


def test_a_checkout_of_the_head_is_compared_with_where_it_left_its_base(origin: Repository) -> None:
    event = open_pull_request(origin)
    start = event["pull_request"]["base"]["sha"]
    event["pull_request"]["base"]["sha"] = origin.git("rev-parse", "main")
    job = run_action(origin.checkout("work"), "pull_request", event)
    assert (job.annotated, job.output("since")) == (["mine.py"], start)


def test_a_checkout_that_lacks_the_change_does_not_pass(origin: Repository) -> None:
    event = open_pull_request(origin)
    job = run_action(origin.checkout("main"), "pull_request_target", event)
    assert job.status == 2
    assert "use pull_request" in job.log


@pytest.mark.parametrize("name", ["push", "merge_group"])
def test_several_commits_are_one_change(origin: Repository, name: str) -> None:
    before = origin.git("rev-parse", "HEAD")
    origin.commit(with_finding("first"))
    origin.commit(with_finding("second"))
    event = {"before": before} if name == "push" else {"merge_group": {"base_sha": before}}
    job = run_action(origin.checkout("main"), name, {"ref": "refs/heads/main", **event})
    assert (job.status, job.annotated) == (1, ["first.py", "second.py"])


def test_a_push_without_a_new_finding_passes(origin: Repository) -> None:
    before = origin.git("rev-parse", "HEAD")
    origin.commit({"old.py": "import os\n" + FILES["old.py"]})
    job = run_action(origin.checkout("main"), "push", {"ref": "refs/heads/main", "before": before})
    assert (job.status, job.annotated) == (0, [])
    assert "No new finding" in job.summary


@pytest.mark.parametrize("push", [{"before": NO_COMMIT}, {"before": "1" * 40, "forced": True}])
def test_a_new_or_rewritten_branch_is_compared_with_main(origin: Repository, push: dict[str, Any]) -> None:
    branch_off(origin, ODD_BRANCH)
    workspace = origin.checkout(ODD_BRANCH)
    job = run_action(workspace, "push", {"ref": f"refs/heads/{ODD_BRANCH}"} | push)
    assert (job.status, job.annotated) == (1, ["mine.py"])
    assert workspace.git("status", "--porcelain") == ""


def test_in_the_first_push_all_findings_count(origin: Repository) -> None:
    job = run_action(origin.checkout("main"), "push", {"ref": "refs/heads/main", "before": NO_COMMIT})
    assert (job.status, job.annotated, job.output("since")) == (1, ["old.py"], "")
    assert "no earlier commit" in job.summary


@pytest.mark.parametrize("since", [ODD_BRANCH, f"origin/{ODD_BRANCH}", "v1", "HEAD~1"])
def test_the_input_names_the_base(origin: Repository, since: str) -> None:
    origin.git("tag", "--message=One", "v1")
    branch_off(origin, ODD_BRANCH)
    workspace = origin.checkout("main")
    job = run_action(workspace, "workflow_dispatch", {}, {"since": since})
    assert job.annotated == ["theirs.py"]
    assert workspace.git("status", "--porcelain") == ""


@pytest.mark.parametrize("name", ["since", "checks", "codalog"])
@pytest.mark.parametrize("value", ["$(touch ran)\n::error file=ran,::", "--update-baseline", "*"])
def test_a_wrong_input_is_an_error_and_stays_text(origin: Repository, name: str, value: str) -> None:
    workspace = origin.checkout("main")
    job = run_action(workspace, "workflow_dispatch", {"ref": "refs/heads/main"}, {name: value})
    assert (job.status, job.annotated) == (2, [])
    assert value.split()[0] in job.log
    assert workspace.git("status", "--porcelain") == ""


def test_no_expression_is_written_into_a_script() -> None:
    assert [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")] == []


def test_a_remote_that_cannot_be_reached_is_explained(origin: Repository) -> None:
    event = open_pull_request(origin)
    workspace = origin.checkout("refs/pull/7/merge")
    shutil.rmtree(origin.root)
    job = run_action(workspace, "pull_request", event)
    assert job.status == 2
    assert "fetch-depth: 0" in job.log


def test_a_project_in_a_folder_has_paths_from_the_top(empty: Repository) -> None:
    before = empty.commit({f"the app/{name}": text for name, text in FILES.items()})
    empty.commit({"the app/new.py": "eval('1')\n", "other.py": "eval('2')\n"})
    inputs = {"working-directory": "the app", "checks": "no-eval"}
    job = run_action(empty.checkout("main"), "push", {"before": before}, inputs)
    assert job.annotated == ["the app/new.py"]
    assert "/the%20app/new.py#L1" in job.summary


def test_the_comment_is_posted_once_and_then_updated(origin: Repository) -> None:
    event = open_pull_request(origin)
    workspace = origin.checkout("refs/pull/7/merge")
    comments = Comments()
    with comments.server() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        api = f"http://127.0.0.1:{server.server_port}"
        job = run_action(workspace, "pull_request", event, {"comment": "true"}, GITHUB_API_URL=api)
        [marker, text] = comments.all.pop()["body"].split("\n", 1)
        assert (job.status, text) == (1, job.summary)

        for _ in range(100):
            comments.add(f"{marker}\nA person has quoted it.", "User")
        comments.add(f"{marker}\nAn earlier review", "Bot")
        job = run_action(workspace, "pull_request", event, {"comment": "true"}, GITHUB_API_URL=api)
        assert [it["id"] for it in comments.all if it["body"].endswith(job.summary)] == [100]

        comments.may_write = False
        job = run_action(workspace, "pull_request", event, {"comment": "true"}, GITHUB_API_URL=api)
        assert (job.status, "::warning::the review is only in the job's summary" in job.log) == (1, True)
        server.shutdown()


def write_wheel(folder: Path, program: str) -> Path:
    wheel = folder / "codalog-0.1.0-py3-none-any.whl"
    script = zipfile.ZipInfo("codalog-0.1.0.data/scripts/codalog")
    script.external_attr = 0o100755 << 16
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr(script, program)
        archive.writestr(
            "codalog-0.1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: codalog\nVersion: 0.1.0\n"
        )
        archive.writestr("codalog-0.1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: false\n")
        archive.writestr("codalog-0.1.0.dist-info/RECORD", "")
    return wheel


@pytest.mark.parametrize("kind", ["binary", "wheel", "folder", "source"])
def test_the_program_need_not_be_on_the_path(origin: Repository, tmp_path: Path, kind: str) -> None:
    (tmp_path / "bin/codalog").unlink()
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\nexec '{Path(os.environ['CODALOG']).resolve()}' \"$@\"\n")
    # A real build takes ten minutes. This stands in for `cargo install --locked --path SOURCE --root FOLDER`.
    cargo = tmp_path / "bin/cargo"
    cargo.write_text(f'#!/bin/sh\ntest -f "$4/Cargo.lock" && install -D \'{program}\' "$6/bin/codalog"\n')
    cargo.chmod(0o755)
    wheel = write_wheel(tmp_path, program.read_text())
    location = {"binary": program, "wheel": wheel, "folder": tmp_path, "source": ""}[kind]
    job = run_action(
        origin.checkout("main"), "schedule", {"ref": "refs/heads/main"}, {"codalog": str(location)}
    )
    assert job.annotated == ["old.py"]
    assert ("steps.find.outputs.key" in job.values) == (kind == "source")


def test_the_manual_names_only_inputs_that_exist() -> None:
    manual = (CHECKOUT / "docs/pull-requests.md").read_text(encoding="utf-8")
    [workflow] = re.findall(
        r"^```yaml \.github/workflows/.*?\n(.*?)^```", manual, flags=re.MULTILINE | re.DOTALL
    )
    steps = yaml.safe_load(workflow)["jobs"]["review"]["steps"]
    [step] = [step for step in steps if "/.github/actions/codalog@" in step.get("uses", "")]
    assert set(step["with"]) <= set(ACTION["inputs"])
    assert [name for name in [*ACTION["inputs"], *ACTION["outputs"]] if f"| `{name}` |" not in manual] == []


def test_the_manuals_recipe_for_other_systems(origin: Repository) -> None:
    open_pull_request(origin)
    manual = (CHECKOUT / "docs/pull-requests.md").read_text(encoding="utf-8")
    recipe = re.findall(r"^\$ (.*)", manual.split("### Other CI systems")[1].split("\n## ")[0], re.MULTILINE)
    done = origin.checkout("refs/pull/7/merge").run("sh", "-ec", "\n".join(recipe))
    assert (done.returncode, done.stdout) == (1, "mine.py:2: eval [error: no-eval]\n")


def test_what_the_error_in_a_shallow_clone_says_to_run_is_enough(origin: Repository) -> None:
    open_pull_request(origin)
    workspace = origin.checkout("refs/pull/7/merge")
    refused = workspace.run("codalog", "check", "--since", "origin/main")
    assert refused.returncode == 2
    for command in re.findall(r"`git (fetch[^`]+)`", refused.stderr):
        workspace.git(*command.split())
    assert workspace.run("codalog", "check", "--since", "origin/main").stdout.startswith("mine.py:2")
