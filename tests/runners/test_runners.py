"""`codalog test` and `codalog impact -q` against the real runners, judged by the tests that ran."""

import pytest
from project import Repository, reaching

# How each runner takes the lines of `impact -q`.
PIPES = {
    "pytest": r"xargs -r -d '\n' pytest",
    "unittest": r"xargs -r -d '\n' python3 -m unittest",
    "django": "xargs -r python3 manage.py test",
    "jest": "xargs -r node_modules/.bin/jest",
    "vitest": r"xargs -r -d '\n' node_modules/.bin/vitest run",
    "mocha": r"xargs -r -d '\n' node_modules/.bin/mocha --no-config",
    "go": "xargs -r -L1 go test",
    "cargo": "xargs -r -L1 cargo test",
    "maven": "paste -sd, | xargs -I{} mvn test -Dtest={}",
}
RUNNERS = list(PIPES)
# The status of xargs when a command of its has failed.
XARGS_FAILED = 123

each_runner = pytest.mark.parametrize("runner", RUNNERS)


@pytest.fixture
def alone(tmp_path, environment, runner):
    return Repository(tmp_path, environment, [runner])


@pytest.fixture
def together(tmp_path, environment):
    return Repository(tmp_path, environment, RUNNERS)


@each_runner
def test_a_bug_fails_the_tests_that_reach_it_and_runs_no_others(alone, runner):
    alone.spoil(runner, "price")
    run = alone.run("codalog test")
    assert run.checks == reaching(runner, "price", "failed")
    assert run.status == 1


@each_runner
def test_a_harmless_edit_passes(alone, runner):
    alone.edit_harmlessly(runner, "label")
    run = alone.run("codalog test")
    assert run.checks == reaching(runner, "label", "passed")
    assert run.status == 0


@pytest.mark.parametrize("project", ["unittest-flat", "unittest-src", "pytest-brackets", "go-tags"])
def test_a_layout_in_which_the_plain_command_fails(tmp_path, environment, project):
    repository = Repository(tmp_path, environment, [project])
    repository.edit_harmlessly(project, "price")
    run = repository.run("codalog test")
    assert run.checks == reaching(project, "price", "passed")
    assert run.status == 0


@each_runner
def test_no_change_runs_nothing(alone):
    run = alone.run("codalog test")
    assert (run.status, run.checks, run.stdout) == (0, [], "")
    assert "nothing has changed" in run.stderr.lower()


@each_runner
def test_the_runner_takes_the_lines_of_impact(alone, runner):
    alone.spoil(runner, "price")
    run = alone.run(f"codalog impact -q --runner {runner} | {PIPES[runner]}")
    # To these two a path is a filter, which also matches the longer ones.
    extra = [f"{runner} passed label: longer path"] if runner in ("jest", "vitest") else []
    assert run.checks == reaching(runner, "price", "failed") + extra
    assert run.status == XARGS_FAILED


def test_a_line_of_several_words_keeps_a_path_with_a_space_whole(together):
    together.spoil("cargo", "label")
    run = together.run(f"codalog impact -q --runner cargo | {PIPES['cargo']}")
    assert run.checks == reaching("cargo", "label", "failed")


@pytest.mark.parametrize("runner", ["django"])
def test_a_view_is_reached_through_its_url(alone, runner):
    # Any test may ask for any URL, so the others may run too.
    alone.spoil(runner, "tax")
    run = alone.run("codalog test")
    assert "django failed tax: view" in run.checks
    assert run.status == 1


@pytest.mark.parametrize("runner", ["pytest"])
@pytest.mark.parametrize("command", ["codalog test{}", "codalog impact{} -q | xargs -r pytest"])
def test_since_counts_what_is_committed(alone, runner, command):
    alone.git("switch", "--create", "topic")
    alone.spoil(runner, "label")
    alone.commit()
    run = alone.run(command.format(""))
    assert (run.status, run.checks) == (0, [])
    run = alone.run(command.format(" --since main"))
    assert run.checks == reaching(runner, "label", "failed")
    assert run.status == (XARGS_FAILED if "xargs" in command else 1)


@pytest.mark.parametrize("runner", ["pytest"])
def test_an_unknown_ref_is_no_pass(alone, runner):
    alone.spoil(runner, "price")
    run = alone.run("codalog test --since no-such-branch")
    assert (run.status, run.checks) == (2, [])


@pytest.mark.parametrize(
    ("runner", "arguments", "expected"),
    [
        ("pytest", "-k 'total or tag'", ["pytest failed price: fixture"]),
        ("go", "-list=.", []),
        ("cargo", "--locked", reaching("cargo", "price", "failed")),
        ("cargo", "-- --list", []),
    ],
)
def test_extra_arguments_reach_the_runner(alone, runner, arguments, expected):
    alone.spoil(runner, "price")
    run = alone.run(f"codalog test -- {arguments}")
    assert run.checks == expected
    assert run.status == (1 if expected else 0)


@pytest.mark.parametrize("runner", ["go"])
def test_a_runner_that_is_not_installed_is_no_pass(alone, runner):
    alone.spoil(runner, "price")
    run = alone.run('mkdir ../bin && ln -s "$(command -v git)" ../bin && PATH="$PWD/../bin" "$CODALOG" test')
    assert (run.status, run.checks) == (2, [])
    assert "cannot start go" in run.stderr


def test_one_language_fails_and_the_others_still_run(together):
    # The bug is under the runner that goes first, so that all others come after its failure.
    for runner in RUNNERS:
        together.edit_harmlessly(runner, "label")
    first_command = together.run("codalog test --dry-run").stdout.splitlines()[0]
    [first] = [runner for runner in RUNNERS if f"with {runner}" in first_command]
    together.spoil(first, "label")
    run = together.run("codalog test")
    logs = [reaching(runner, "label", "failed" if runner == first else "passed") for runner in RUNNERS]
    assert run.checks == sorted(line for log in logs for line in log)
    assert run.status == 1


def test_runner_leaves_out_the_other_languages(together):
    for runner in RUNNERS:
        together.spoil(runner, "price")
    run = together.run("codalog test --runner go")
    assert run.checks == reaching("go", "price", "failed")
    assert run.status == 1


def test_a_dry_run_runs_nothing_and_prints_commands_that_a_shell_can_run(together):
    for runner in RUNNERS:
        together.spoil(runner, "price")
    dry = together.run("codalog test --dry-run")
    assert (dry.status, dry.checks) == (0, [])
    run = together.run(dry.stdout)
    assert run.checks == sorted(line for runner in RUNNERS for line in reaching(runner, "price", "failed"))
