"""A small git repository, and the ways to ask codalog about it. Nothing here assumes a system."""

from __future__ import annotations

import json
import os
import queue
import subprocess
import threading
from pathlib import Path
from typing import Any

# Only a program that hangs takes this long.
TIMEOUT_SECONDS = 300

Json = dict[str, Any]


class Project:
    """The folder `root`, with a cache and a data folder beside it."""

    def __init__(self, program: str, root: Path) -> None:
        self.program = program
        self.root = root
        self.cache = root.parent / "cache"
        self.environment = {
            **os.environ,
            "CODALOG_CACHE_DIR": str(self.cache),
            "XDG_DATA_HOME": str(root.parent / "data"),
            "HF_HUB_OFFLINE": "1",
        }

    def write(self, path: str, text: str) -> None:
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())

    def read(self, path: str) -> str:
        return (self.root / path).read_bytes().decode()

    def replace_keeping_size_and_time(self, path: str, old: str, new: str) -> None:
        file = self.root / path
        before = file.stat()
        self.write(path, self.read(path).replace(old, new))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        after = file.stat()
        assert (after.st_size, after.st_mtime_ns) == (before.st_size, before.st_mtime_ns)

    def git(self, *arguments: str) -> str:
        settings = [
            "user.name=Test",
            "user.email=test@example.com",
            "core.autocrlf=false",
            "commit.gpgsign=false",
        ]
        command = ["git", *(word for setting in settings for word in ("-c", setting)), *arguments]
        done = subprocess.run(command, cwd=self.root, input=b"", capture_output=True, check=True)
        return done.stdout.decode()

    def commit(self) -> None:
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", "Change")

    def start(
        self, *arguments: str, folder: str = "", errors: int = subprocess.PIPE
    ) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [self.program, *arguments],
            cwd=self.root / folder,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            encoding="utf-8",
        )

    def run(self, *arguments: str, folder: str = "", status: int = 0) -> str:
        """What a command prints on both streams."""
        return "".join(finish(self.start(*arguments, folder=folder), status))

    def rows(self, *arguments: str) -> list[Json]:
        output, _ = finish(self.start(*arguments, "--format", "jsonl"))
        return [json.loads(line) for line in output.splitlines()]


def finish(process: subprocess.Popen[str], status: int = 0) -> tuple[str, str]:
    output, errors = process.communicate("", TIMEOUT_SECONDS)
    assert process.returncode == status, (
        f"{process.args!r} ended with {process.returncode}:\n{output}{errors}"
    )
    return output, errors


class Server:
    """`codalog serve`, over its standard input and output."""

    def __init__(self, project: Project) -> None:
        self.process = project.start("serve", errors=subprocess.DEVNULL)
        self.lines: queue.Queue[str] = queue.Queue()
        self.last_id = 0
        threading.Thread(target=self.listen, daemon=True).start()
        client = {"name": "smoke", "version": "1"}
        greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self.result(self.request("initialize", greeting))
        self.notify("notifications/initialized", {})

    def listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as output:
            for line in output:
                self.lines.put(line)
        self.lines.put("")

    def send(self, message: Json) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
        self.process.stdin.flush()

    def notify(self, method: str, params: Json) -> None:
        self.send({"method": method, "params": params})

    def request(self, method: str, params: Json) -> int:
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        return self.last_id

    def result(self, request: int) -> Json:
        while line := self.lines.get(timeout=TIMEOUT_SECONDS):
            message = json.loads(line)
            if message.get("id") == request:
                assert "result" in message, message
                return dict(message["result"])
        raise AssertionError(f"the server ended with {self.process.wait()}")

    def begin(self, tool: str, **arguments: object) -> int:
        return self.request("tools/call", {"name": tool, "arguments": arguments})

    def call(self, tool: str, fails: bool = False, **arguments: object) -> str:
        result = self.result(self.begin(tool, **arguments))
        text = "".join(part.get("text", "") for part in result["content"])
        assert result.get("isError", False) == fails, text
        return text

    def close(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        self.process.wait(TIMEOUT_SECONDS)
