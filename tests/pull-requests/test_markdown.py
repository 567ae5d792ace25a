"""What GitHub's own renderer makes of `--format markdown`."""

import json
import re
from html.parser import HTMLParser

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from repository import Repository

MAX_COMMENT_CHARS = 65_536
OWN_TAGS = {"h3", "p", "b", "i", "br", "strong", "code", "pre", "a", "ul", "li", "details", "summary"}
TABLE_TAGS = {"table", "thead", "tbody", "tr", "th", "td"}
ODD_TEXTS = [
    "__init__",
    "a|b",
    "a\\|b\\",
    "`",
    "`` a ` b ```",
    "<script>x<script>",
    "<details>&amp;",
    "@user #12 GH-3 :smile:",
    "*a* ~~b~~ $c$ ![d](e) www.example.invalid",
    "two\nlines\n\n# and a title",
]


class Page(HTMLParser):
    """Parts the text in code, which GitHub leaves alone, from the rest."""

    def __init__(self, markdown: str) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.links: list[str] = []
        self.code: list[str] = []
        self.prose = ""
        self.open: list[str] = []
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE))
        assert self.open == []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.add(tag)
        self.links += [value or "" for name, value in attrs if name == "href"]
        self.open += [] if tag == "br" else [tag]

    def handle_endtag(self, tag: str) -> None:
        assert self.open.pop() == tag

    def handle_data(self, data: str) -> None:
        if "code" in self.open:
            self.code.append(data)
        else:
            self.prose += data

    def assert_inert(self) -> None:
        assert self.tags <= OWN_TAGS | TABLE_TAGS
        assert re.findall(r"[@#`|<$*~_\\]|GH-|:\w", self.prose) == []


def markdown(project: Repository, *arguments: str) -> str:
    done = project.run("codalog", "--format=markdown", *arguments)
    assert done.returncode in (0, 1)
    return done.stdout


def shown(text: str) -> str:
    return text.replace("\n", "\\n")


def test_the_values_of_a_table_stay_text(origin: Repository) -> None:
    page = Page(markdown(origin, "query", f"?[a_b_] := a_b_ in {json.dumps(ODD_TEXTS)}"))
    page.assert_inert()
    assert sorted(page.code) == sorted(["a_b_", *map(shown, ODD_TEXTS)])


def test_the_messages_and_paths_of_findings_stay_text(origin: Repository) -> None:
    query = (
        f"check error\n?[file, line, message] := message in {json.dumps(ODD_TEXTS)}, file = message, line = 1"
    )
    origin.write({".codalog/queries/odd.dl": query})
    page = Page(markdown(origin, "check", "odd"))
    page.assert_inert()
    assert {f"{shown(text)}:1" for text in ODD_TEXTS} <= set(page.code)


@pytest.mark.parametrize("links", [[], ["--links=https://example.invalid/a (b)|c"]])
def test_the_names_in_a_review_stay_text(empty: Repository, links: list[str]) -> None:
    def module(text: str, parameter: str) -> str:
        route = f"@app.get({'/' + text!r})\ndef __view__({parameter}={text!r}):\n    return gone({text!r})\n"
        return f"from flask import Flask\nfrom lib import gone\napp = Flask('')\n{route}"

    empty.commit(
        {f"odd/{text}.py": module(text, "a") for text in ODD_TEXTS} | {"lib.py": "def gone(x): pass\n"}
    )
    empty.write({f"odd/{text}.py": module(text, "b") for text in ODD_TEXTS} | {"lib.py": ""})
    empty.write({f"{text}.xyz": "" for text in ODD_TEXTS} | {"test_none.py": "def test_none(): pass\n"})
    page = Page(markdown(empty, "impact", *links))
    page.assert_inert()
    assert all(any(f"{shown(text)}.py:5" in code for code in page.code) for text in ODD_TEXTS)
    assert {f"return gone({text!r})" for text in ODD_TEXTS} <= set(page.code)
    assert "GET /@user #12 GH-3 :smile:" in page.code
    assert all(link.startswith("https://example.invalid/a%20%28b%29%7Cc/") for link in page.links)
    assert bool(page.links) == bool(links)


def test_a_huge_change_fits_in_one_comment_and_says_what_is_cut(origin: Repository) -> None:
    def modules(parameter: str) -> dict[str, str]:
        text = f"from lib import gone\ndef {'ü' * 150}({parameter}):\n    return eval(gone({parameter}))\n"
        return {f"{'deep/' * 20}file{number}.py": text for number in range(300)}

    origin.commit(modules("a") | {"lib.py": "def gone(x): pass\n", "test_none.py": "def test_none(): pass\n"})
    origin.write(modules("b") | {"lib.py": ""})
    options = ["--since=HEAD", "--limit=1000", "--links=https://example.invalid"]
    findings = markdown(origin, "check", *options)
    review = markdown(origin, "impact", *options)
    assert len((findings + review).encode()) < MAX_COMMENT_CHARS - 1000
    Page(findings + review).assert_inert()
    [left_out] = re.findall(r"^… and (\d+) more", findings, flags=re.MULTILINE)
    assert findings.count("| `no-eval` |") + int(left_out) == 300
    for summary in ["600 broken uses", "300 public signatures", "301 files", "300 changed functions"]:
        assert summary in review
    assert review.count("\n… and ") == 4

    table = markdown(origin, "query", "?[file, name] := *symbol{file, name}")
    assert len(table) <= MAX_COMMENT_CHARS
    assert "more rows" in table
