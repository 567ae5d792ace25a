"""Runs `cargo install`. It builds without optimisation in the checkout's target folder, to share its work."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from user import TOP, User


def cargo(*arguments):
    environment = os.environ | {"CARGO_INCREMENTAL": "0"}
    return subprocess.run(
        ["cargo", *arguments], cwd=TOP, env=environment, check=True, stdout=subprocess.PIPE
    ).stdout


def target_folder():
    return Path(json.loads(cargo("metadata", "--format-version=1", "--no-deps"))["target_directory"])


def install(user, *source):
    cargo("install", "--locked", "--debug", "--target-dir", target_folder(), "--root", user.home, *source)


def test_from_a_package(tmp_path):
    folder = target_folder() / "package"
    shutil.rmtree(folder, ignore_errors=True)
    cargo("package", "--locked", "--no-verify", "--allow-dirty")
    [package] = folder.glob("*.crate")
    assert package.stat().st_size < 10_000_000, "a registry's usual limit"
    # The files get the time of day, or Cargo would take an earlier build for theirs.
    subprocess.run(["tar", "-xmf", package], cwd=folder, check=True)
    user = User(tmp_path)
    install(user, "--path", package.with_suffix(""))
    shutil.rmtree(folder)
    user.does_the_main_job(user.home / "bin")


def test_from_a_git_url(tmp_path):
    user = User(tmp_path)
    install(user, "--git", TOP.as_uri(), "codalog")
    user.does_the_main_job(user.home / "bin")
