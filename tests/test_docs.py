"""The README's and the docs' examples print what the pages show. transcripts.py has the rules.

To write the output of a run into the pages: REWRITE_DOCS=1 pytest tests/test_docs.py
"""

import os
import re
import shutil
from pathlib import Path

import pytest

from certlearn.cli import COMMANDS
from examples import make_tables
from tests.transcripts import EXAMPLE, abridged, rerun

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
WITH_EXAMPLES = [page for page in PAGES if EXAMPLE.search(page.read_text())]


@pytest.fixture(scope="session")
def tables(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("tables"))
        make_tables.main()
    return folder


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_print_what_the_page_shows(page, tables, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(tables, tmp_path / "here"))
    fresh = rerun(page.read_text())
    if os.environ.get("REWRITE_DOCS"):
        page.write_text(fresh)
    assert fresh == page.read_text(), "If the new output is right, rerun with REWRITE_DOCS=1."


def test_a_wrong_figure_or_exit_status_is_caught():
    page = "```console\n$ certlearn certify --errors 0 --rows 10{}\n{}\n...\n```\n"
    right = "True error is at most 25.9%, with 95% confidence."
    assert rerun(page.format("", right.replace("25", "24"))) == page.format("", right)
    with pytest.raises(AssertionError, match="exits with 1"):
        rerun(page.format(" --max-error 10%", right))
    assert rerun("```python\nprint(1)\n```\n").endswith("\n```text\n1\n```\n")
    assert abridged("a\nb 2\nc\nd\ne\n", "...\nb 1\nc\n...\ne\n") == "...\nb 2\nc\n...\ne\n"


def test_every_command_is_shown_somewhere():
    text = "".join(page.read_text() for page in PAGES)
    assert set(COMMANDS) <= set(re.findall(r"^\$ certlearn (\w+)", text, re.M))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles}
