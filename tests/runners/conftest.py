"""Finds the runners, and gives them an environment in which none needs the network."""

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from project import HERE

PROGRAMS = ["git", "node", "go", "cargo", "mvn", "javac"]
DEBIAN_MAVEN_REPOSITORY = Path("/usr/share/maven-repo")
MAVEN_ARTIFACTS = [
    "org/junit/jupiter/junit-jupiter",
    "org/apache/maven/plugins/maven-compiler-plugin",
    "org/apache/maven/plugins/maven-resources-plugin",
    "org/apache/maven/plugins/maven-surefire-plugin",
]
# These would send a project's runner to another interpreter or build folder, or git to another repository.
FOREIGN_VARIABLES = ("VIRTUAL_ENV", "CONDA_PREFIX", "CARGO_TARGET_DIR", "PYTEST_", "GIT_")


def missing_requirements() -> list[str]:
    missing = [program for program in PROGRAMS if not shutil.which(program)]
    paths = [HERE / "node_modules", *(DEBIAN_MAVEN_REPOSITORY / name for name in MAVEN_ARTIFACTS)]
    missing += [str(path) for path in paths if not path.exists()]
    if not find_spec("django"):
        missing.append("Django")
    if not Path(os.environ.get("CODALOG", "")).is_file():
        missing.append("the program that CODALOG names")
    return missing


@pytest.fixture(scope="session")
def environment(tmp_path_factory: pytest.TempPathFactory) -> dict[str, str]:
    if missing := missing_requirements():
        pytest.exit(f"missing: {', '.join(missing)}\nhelp: .ci/run shows how to install them", returncode=1)
    scratch = tmp_path_factory.mktemp("tools")
    (scratch / "bin").mkdir()
    codalog = scratch / "bin/codalog"
    codalog.symlink_to(Path(os.environ["CODALOG"]).resolve(strict=True))
    # Maven writes to its repository even when it is offline.
    shutil.copytree(DEBIAN_MAVEN_REPOSITORY, scratch / "maven", copy_function=os.symlink)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(FOREIGN_VARIABLES)}
    return inherited | {
        "PATH": os.pathsep.join([str(scratch / "bin"), os.path.dirname(sys.executable), os.environ["PATH"]]),
        "CODALOG": str(codalog),
        "CODALOG_CACHE_DIR": str(scratch / "cache"),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "PYTHONDONTWRITEBYTECODE": "1",
        "CARGO_NET_OFFLINE": "true",
        "GOPROXY": "off",
        "MAVEN_OPTS": f"-Dmaven.repo.local={scratch / 'maven'} -XX:TieredStopAtLevel=1",
    }
