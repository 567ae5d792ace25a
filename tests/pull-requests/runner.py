"""Runs the steps of the action as GitHub's runner would, and answers its requests for comments."""

import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import yaml
from repository import CHECKOUT, Repository

FOLDER = CHECKOUT / ".github/actions/codalog"
ACTION = yaml.safe_load((FOLDER / "action.yml").read_text(encoding="utf-8"))
TOKEN = "the-token-of-the-job"


@dataclass
class Job:
    """`values` has what the expressions in action.yml may name."""

    workspace: Repository
    scratch: Path
    variables: dict[str, str]
    values: dict[str, str]
    status: int = 0
    log: str = ""

    @property
    def annotated(self) -> list[str]:
        return re.findall(r"^::error file=([^,]+),", self.log, flags=re.MULTILINE)

    @property
    def summary(self) -> str:
        return (self.scratch / "summary").read_text(encoding="utf-8")

    def output(self, name: str) -> str:
        return self.expand(ACTION["outputs"][name]["value"])

    def expand(self, text: str) -> str:
        return re.sub(r"\$\{\{ (\S+) }}", lambda found: self.values.get(found[1], ""), text)

    def holds(self, condition: str) -> bool:
        tests = (part.split(" ") for part in condition.split(" && "))
        return all(
            (self.values.get(name, "") == text.strip("'")) == (sign == "==") for name, sign, text in tests
        )

    def run(self, step: dict[str, Any]) -> None:
        outputs = self.scratch / "outputs"
        outputs.write_text("")
        added = (self.scratch / "path").read_text().splitlines()
        own = {name: self.expand(value) for name, value in step.get("env", {}).items()}
        environment = self.workspace.environment | self.variables | own
        environment["PATH"] = os.pathsep.join([*added, environment["PATH"]])
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", self.expand(step["run"])],
            cwd=self.workspace.root / self.expand(step.get("working-directory", ".")),
            env=environment | {"GITHUB_OUTPUT": str(outputs)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )
        self.status = done.returncode
        self.log += done.stdout
        for line in outputs.read_text().splitlines():
            name, _, value = line.partition("=")
            self.values[f"steps.{step['id']}.outputs.{name}"] = value


def run_action(
    workspace: Repository,
    name: str,
    event: dict[str, Any],
    inputs: dict[str, str] | None = None,
    **variables: str,
) -> Job:
    scratch = Path(tempfile.mkdtemp(dir=workspace.root.parent))
    (scratch / "event").write_text(json.dumps({"repository": {"default_branch": "main"}} | event))
    (scratch / "path").touch()
    (scratch / "summary").touch()
    usual = {
        "GITHUB_ACTION_PATH": str(FOLDER),
        "GITHUB_EVENT_NAME": name,
        "GITHUB_EVENT_PATH": str(scratch / "event"),
        "GITHUB_PATH": str(scratch / "path"),
        "GITHUB_REF": event.get("ref", "refs/pull/7/merge"),
        "GITHUB_REPOSITORY": "owner/shop",
        "GITHUB_SERVER_URL": "https://example.invalid",
        "GITHUB_SHA": workspace.git("rev-parse", "HEAD"),
        "GITHUB_STEP_SUMMARY": str(scratch / "summary"),
        "RUNNER_ARCH": "X64",
        "RUNNER_OS": "Linux",
        "RUNNER_TEMP": str(scratch),
    }
    job = Job(workspace, scratch, usual | variables, {"github.token": TOKEN, "runner.temp": str(scratch)})
    assert set(inputs or {}) <= set(ACTION["inputs"])
    for key, declared in ACTION["inputs"].items():
        job.values[f"inputs.{key}"] = (inputs or {}).get(key, job.expand(declared["default"]))
    for step in ACTION["runs"]["steps"]:
        if job.status == 0 and "run" in step and ("if" not in step or job.holds(step["if"])):
            job.run(step)
    print(job.log, job.summary)
    return job


@dataclass
class Comments:
    """Those of pull request 7."""

    all: list[dict[str, Any]] = field(default_factory=list)
    may_write: bool = True

    def add(self, body: str, author_type: str) -> None:
        self.all.append({"id": len(self.all), "body": body, "user": {"login": "x", "type": author_type}})

    def answer(self, method: str, url: str, body: bytes) -> tuple[int, Any]:
        parts = urlsplit(url)
        path = parts.path.removeprefix("/repos/owner/shop/issues/")
        if (method, path) == ("GET", "7/comments"):
            size, page = (int(parse_qs(parts.query)[key][0]) for key in ["per_page", "page"])
            return 200, self.all[(page - 1) * size : page * size]
        if self.may_write and (method, path) == ("POST", "7/comments"):
            self.add(json.loads(body)["body"], "Bot")
            return 201, {}
        if self.may_write and method == "PATCH":
            self.all[int(path.removeprefix("comments/"))]["body"] = json.loads(body)["body"]
            return 200, {}
        return 403, {}

    def server(self) -> HTTPServer:
        answer = self.answer

        class Handler(BaseHTTPRequestHandler):
            def reply(self) -> None:
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                is_known = self.headers["Authorization"] == f"Bearer {TOKEN}"
                status, content = answer(self.command, self.path, body) if is_known else (401, {})
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(content).encode())

            do_GET = do_POST = do_PATCH = reply

        return HTTPServer(("127.0.0.1", 0), Handler)
