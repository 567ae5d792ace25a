"""Installs each file that .packaging/build.py has written to the folder that PACKAGES names."""

import json
import os
import re
import signal
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path

import pytest
from user import TOP, User

IS_WINDOWS = sys.platform == "win32"


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


def built(pattern):
    [file] = Path(os.environ["PACKAGES"]).resolve().glob(pattern)
    return file


def npm_install(user, *arguments):
    user.must("npm", "install", "--offline", "--no-audit", "--ignore-scripts", *arguments)


def npm_packages():
    return [built("codalog-[0-9]*.tgz"), built("codalog-[a-z]*.tgz")]


def test_the_wheel(user):
    scripts = user.home / "venv" / ("Scripts" if IS_WINDOWS else "bin")
    user.must(sys.executable, "-m", "venv", scripts.parent)
    user.must(scripts / "python", "-m", "pip", "install", "--no-index", built("*.whl"))
    user.does_the_main_job(scripts)
    user.must(scripts / "python", "-m", "pip", "uninstall", "--yes", "codalog")
    assert not list(scripts.glob("codalog*"))


def test_the_npm_packages_in_a_project(user):
    (user.project / "package.json").write_text("{}")
    npm_install(user, "--save-dev", *npm_packages())
    user.does_the_main_job(user.project / "node_modules/.bin")


def test_the_npm_packages_for_all_projects(user):
    prefix = user.home / "npm"
    npm_install(user, "--global", "--prefix", prefix, *npm_packages())
    user.does_the_main_job(prefix if IS_WINDOWS else prefix / "bin")


def test_the_launcher_names_the_package_that_it_lacks(user):
    (user.project / "package.json").write_text("{}")
    npm_install(user, npm_packages()[0])
    done = user.run("node", "node_modules/codalog/launcher.js", "--version")
    assert done.returncode == 2
    assert re.search(r"the package @codalog/\S+, which has the program, is not installed", done.stderr)


@pytest.mark.skipif(IS_WINDOWS, reason="Windows has no signals to pass on")
def test_a_server_stops_with_its_launcher(user):
    (user.project / "package.json").write_text("{}")
    npm_install(user, *npm_packages())
    client = {"name": "test", "version": "1"}
    params = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    with subprocess.Popen(
        ["node_modules/.bin/codalog", "serve"],
        cwd=user.project,
        env=user.environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}
        print(json.dumps(request), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "codalog"
        server.send_signal(signal.SIGTERM)
        server.wait()
        # A server that lived on would read this.
        with pytest.raises(BrokenPipeError):
            os.write(server.stdin.fileno(), b'{"jsonrpc": "2.0", "id": 2, "method": "ping"}\n')


def test_the_archive_is_where_binstall_looks(user):
    crate = tomllib.loads((TOP / "Cargo.toml").read_text(encoding="utf-8"))["package"]
    archive = built("*.tar.gz")
    values = {
        "repo": "REPO",
        "name": crate["name"],
        "bin": crate["name"],
        "version": crate["version"],
        "target": archive.name.removeprefix("codalog-").removesuffix(".tar.gz"),
        "binary-ext": ".exe" if IS_WINDOWS else "",
    }

    def filled(setting):
        return re.sub(r"\{ (\S+) \}", lambda hole: values[hole[1]], crate["metadata"]["binstall"][setting])

    assert filled("pkg-url") == f"REPO/releases/download/v{crate['version']}/{archive.name}"
    with tarfile.open(archive) as opened:
        opened.extractall(user.home, filter="data")
    program = user.home / filled("bin-dir")
    assert program.is_file()
    user.does_the_main_job(program.parent)
    licences = (program.parent / "LICENSE-THIRD-PARTY").read_text(encoding="utf-8")
    assert "Mozilla Public License" in licences
    assert "OpenLDAP Public License" in licences
