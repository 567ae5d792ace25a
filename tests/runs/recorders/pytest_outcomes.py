"""A pytest plugin that appends to $RECORD how each test went, as it goes.

Rows: `start|pass|fail|skip file TEST`. A test is named without its parameters.
"""

import os

import pytest

RECORD = os.environ["RECORD"]


def write(event: str, nodeid: str) -> None:
    file, _, test = nodeid.partition("::")
    with open(RECORD, "a", encoding="utf-8") as out:
        print(event, file, test.partition("[")[0], sep="\t", file=out)


def pytest_runtest_logstart(nodeid: str) -> None:
    write("start", nodeid)


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.failed:
        write("fail", report.nodeid)
    elif report.skipped:
        write("skip", report.nodeid)
    elif report.when == "call":
        write("pass", report.nodeid)
