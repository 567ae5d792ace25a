"""Reads what `codalog export` writes with DuckDB, and compares it with what `codalog query` says."""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

import duckdb
import pytest

SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["flask", "requests"]\n',
    "shop/__init__.py": "",
    "shop/mail.py": """
class Mailer:
    def send(self, text): ...
class Sendmail(Mailer):
    def __init__(self): self.größe = "名前"
    def send(self, text): return self.größe
def each(step): return step()
""",
    "shop/web.py": """
import requests
from flask import Flask
from shop.mail import Mailer, Sendmail, each
app = Flask(__name__)
def notify(mailer: Mailer): mailer.send("hi")
def ping(): return requests.get("/orders/1")
@app.get("/orders/<int:id>")
def order(id): return notify(Sendmail()), each(ping)
""",
    "tests/test_web.py": "from shop.web import order\ndef test_order(): order(1)\n",
}
RULES = {
    "calls": ["caller", "callee"],
    "endpoints": ["method", "path", "handler", "file", "line"],
    "entry_points": ["id", "kind", "detail"],
}
SQL_TYPES = {"String": "VARCHAR", "Int": "BIGINT", "Symbol": "BIGINT", "Id": "BIGINT", "Bool": "BOOLEAN"}

Row = tuple[Any, ...]


class Lake:
    """A folder of repositories, and another that they export into."""

    def __init__(self, scratch: Path) -> None:
        self.code = scratch / "code"
        self.path = scratch / "lake"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        self.environment = inherited | {
            "CODALOG_CACHE_DIR": str(scratch / "cache"),
            "GIT_CONFIG_GLOBAL": os.devnull,
        }

    def folder(self, name: str, files: dict[str, str]) -> Path:
        for path, text in files.items():
            (self.code / name / path).parent.mkdir(parents=True, exist_ok=True)
            (self.code / name / path).write_text(text, encoding="utf-8")
        return self.code / name

    def repository(self, name: str, files: dict[str, str], remote: str = "") -> Path:
        root = self.folder(name, files)
        self.git(root, "init", "--quiet")
        if remote:
            self.git(root, "remote", "add", "origin", remote)
        self.commit(root)
        return root

    def git(self, root: Path, *arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=root, env=self.environment, text=True).strip()

    def commit(self, root: Path) -> str:
        self.git(root, "add", "--all")
        self.git(root, "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Change")
        return self.git(root, "rev-parse", "HEAD")

    def run(self, root: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [os.environ["CODALOG"], "-C", str(root), "--format", "json", *arguments]
        return subprocess.run(
            command, env=self.environment, capture_output=True, encoding="utf-8", check=False
        )

    def ask(self, root: Path, *arguments: str) -> list[Row]:
        done = self.run(root, *arguments)
        assert done.returncode == 0, done.stderr
        return [tuple(row.values()) for row in json.loads(done.stdout)]

    def export(self, root: Path, *arguments: str) -> list[Row]:
        return self.ask(root, "export", str(self.path), *arguments)

    def sql(self, text: str) -> list[Row]:
        """`{name}` stands for a table."""
        relation = duckdb.sql(re.sub(r"\{(\w+)\}", lambda name: f"'{self.path}/{name[1]}/*.parquet'", text))
        assert relation is not None
        return list(relation.fetchall())

    def tables(self) -> set[str]:
        return {file.parent.name for file in self.path.glob("*/*.parquet")}

    def contents(self) -> dict[Path, bytes]:
        return {file: file.read_bytes() for file in self.path.rglob("*") if file.is_file()}


@pytest.fixture
def lake(tmp_path: Path) -> Lake:
    return Lake(tmp_path)


def test_each_table_has_the_rows_of_a_query(lake: Lake) -> None:
    root = lake.repository("shop", SHOP)
    lake.export(root)
    schema = lake.ask(root, "schema")
    filled = set()
    for table in lake.tables() - {"repositories"}:
        columns = ", ".join(
            RULES.get(table) or [column for relation, column, *_ in schema if relation == table]
        )
        atom = f"{table}[{columns}]" if table in RULES else f"*{table}{{{columns}}}"
        expected = lake.ask(root, "query", f"?[{columns}] := {atom}")
        assert set(lake.sql(f"select * exclude (repository, revision) from {{{table}}}")) == set(expected), (
            table
        )
        filled |= {table} if expected else set()
    assert filled >= {
        *RULES,
        "symbol",
        "flow",
        "request",
        "wire",
        "test",
        "tested",
        "dependency",
        "library_import",
    }


def test_an_empty_repository_has_the_same_types(lake: Lake) -> None:
    root = lake.folder("empty", {"notes.txt": ""})
    lake.export(root)
    schema = lake.ask(root, "schema")
    for table in lake.tables() - {"repositories", *RULES}:
        declared = [
            (column, SQL_TYPES[kind.rstrip("?")])
            for relation, column, kind, *_ in schema
            if relation == table
        ]
        found = [(column, kind) for column, kind, *_ in lake.sql(f"describe from {{{table}}}")]
        assert found == [("repository", "VARCHAR"), ("revision", "VARCHAR"), *declared]
    assert lake.sql("select count(*) from {symbol}") == [(0,)]


def test_rows_beyond_one_group_and_one_batch_of_callers(lake: Lake) -> None:
    count = 21_000
    body = "".join(f"def f{number}(): end(); end(); end(); end(); end()\n" for number in range(count // 10))
    lake.export(
        lake.folder("large", {f"m{number}.py": f"def end(): pass\n{body}" for number in range(10)}),
        "--tables=call_site,calls",
    )
    assert lake.sql("select count(*), count(distinct site) from {call_site}") == [(5 * count, 5 * count)]
    assert lake.sql("select count(*), count(distinct caller) from {calls}") == [(count, count)]


def test_exporting_again_replaces_only_that_repository(lake: Lake) -> None:
    one = lake.repository("one", {"a.py": "def old(): pass\n"})
    two = lake.repository("two", {"a.py": "def old(): pass\n"})
    lake.export(one)
    lake.export(two)
    (lake.path / "symbol/notes.txt").write_text("mine")
    (one / "a.py").write_text("def new(): pass\n")
    commit = lake.commit(one)
    lake.export(one, "--tables=symbol")
    functions = lake.sql("select repository, revision, name from {symbol} where kind = 'function' order by 1")
    assert functions == [("one", commit, "new"), ("two", lake.git(two, "rev-parse", "HEAD"), "old")]
    assert lake.sql("select distinct repository from {file}") == [("two",)]
    assert (lake.path / "symbol/notes.txt").read_text() == "mine"


def test_a_failure_leaves_all_as_it_was(lake: Lake) -> None:
    root = lake.repository("shop", SHOP)
    lake.export(root)
    [late] = (lake.path / "entry_points").iterdir()
    late.write_text("someone else's")
    before = lake.contents()
    (root / "new.py").write_text("def new(): pass\n")
    done = lake.run(root, "export", str(lake.path))
    assert done.returncode == 2
    assert f"{late.name} is in the way" in done.stderr
    assert lake.contents() == before


def test_the_draft_of_a_killed_export_is_not_read_and_goes_with_the_next(lake: Lake) -> None:
    root = lake.repository("shop", SHOP)
    lake.export(root, "--tables=file")
    [file] = (lake.path / "file").iterdir()
    file.with_name(f".{file.name}.Ab12Cd.draft").write_bytes(b"PAR1")
    assert lake.sql("select count(*) from {file}") == [(len(SHOP),)]
    lake.export(root, "--tables=file")
    assert list(file.parent.iterdir()) == [file]


def test_the_revision_is_a_bare_commit_only_if_the_files_are_as_committed(lake: Lake) -> None:
    def revision(root: Path) -> str:
        [(_, found, *_)] = lake.ask(root, "export", str(root / "out"), "--tables=file")
        return str(found)

    root = lake.repository("shop", SHOP)
    commit = lake.git(root, "rev-parse", "HEAD")
    assert [revision(root), revision(root)] == [commit, commit]
    (root / "new.py").write_text("a = 1\n")
    edited = revision(root)
    assert re.fullmatch(commit + r"\+\w{12}", edited)
    (root / "new.py").write_text("a = 2\n")
    assert revision(root) not in [commit, edited]
    plain = lake.folder("plain", SHOP)
    unversioned = revision(plain)
    assert re.fullmatch(r"unversioned\+\w{12}", unversioned)
    lake.git(plain, "init", "--quiet")
    assert revision(plain) == unversioned


@pytest.mark.parametrize(
    ("remote", "name"),
    [
        ("https://ci:s3cret@Example.com:8443/acme/shop.git/", "example.com/acme/shop"),
        ("https://s3cret@example.com/acme/shop?token=s3cret", "example.com/acme/shop"),
        ("https://ci:s3cret/a@b@example.com/acme/shop", "example.com/acme/shop"),
        ("git@example.com:acme/shop.git", "example.com/acme/shop"),
        ("ssh://git@example.com:22/acme/shop.git", "example.com/acme/shop"),
        ("https://example.com/shop?token=a@s3cret/b", "checkout"),
        ("helper::example.com/s3cret", "checkout"),
        ("/srv/s3cret/shop.git", "checkout"),
    ],
)
def test_the_name_is_that_of_the_remote_without_credentials(lake: Lake, remote: str, name: str) -> None:
    lake.export(lake.repository("checkout", {"a.py": ""}, remote), "--tables=file")
    assert lake.sql("select repository from {repositories}") == [(name,)]
    assert not any("s3cret" in str(file) or b"s3cret" in data for file, data in lake.contents().items())


def test_names_that_look_alike_and_roots_in_one_repository_stay_apart(lake: Lake) -> None:
    root = lake.repository("mono", {"a/x.py": "", "b/x.py": ""})
    lake.export(root / "a", "--tables=file")
    lake.export(root / "b", "--tables=file")
    for name in ["Mono/a", "../mono-a", "_名前"]:
        lake.export(root / "a", "--tables=file", "--repository", name)
    names = {name for (name,) in lake.sql("select repository from {file}")}
    assert names == {"mono/a", "mono/b", "Mono/a", "../mono-a", "_名前"}
    assert all(file.name[0].isalnum() and file.parent.parent == lake.path for file in lake.contents())


def test_a_folder_of_checkouts_gives_each_its_own_rows(lake: Lake) -> None:
    lake.repository("one", {"a.py": ""}, "git@example.com:acme/one.git")
    lake.repository("team/two", {"b.py": ""})
    lake.export(lake.code, "--tables=file")
    lake.export(lake.code, "--tables=file", "--repository=all")
    assert set(lake.sql("select repository, path from {file}")) == {
        ("example.com/acme/one", "a.py"),
        ("two", "b.py"),
        ("all", "one/a.py"),
        ("all", "team/two/b.py"),
    }
    lake.repository("two", {"c.py": ""})
    assert "are both two" in lake.run(lake.code, "export", str(lake.path)).stderr


def test_the_journal_is_written_only_if_it_is_named(lake: Lake) -> None:
    root = lake.repository("shop", SHOP)
    lake.export(root, "--tables=learned,outcome")
    assert lake.tables() == {"learned", "outcome", "repositories"}
    lake.export(root)
    assert not lake.tables() & {"learned", "outcome"}
    assert "did you mean symbol" in lake.run(root, "export", str(lake.path), "--tables=symbols").stderr


def test_the_documented_queries_have_answers(lake: Lake, monkeypatch: pytest.MonkeyPatch) -> None:
    lake.export(lake.repository("shop", SHOP))
    client = 'import requests\ndef fetch(id): return requests.get(f"/orders/{id}")\n'
    lake.export(lake.repository("client", {"client.py": client}))
    page = (Path(__file__).parents[2] / "docs/export.md").read_text(encoding="utf-8")
    queries = re.findall(r"```sql\n(.*?)```", page.split("## Spark")[0], flags=re.DOTALL)
    monkeypatch.chdir(lake.path.parent)
    assert queries
    for query in queries:
        assert lake.sql(query), query
