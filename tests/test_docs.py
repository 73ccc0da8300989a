"""The README's and the docs' examples print what the pages show. transcripts.py has the rules.

To write the output of a run into the pages: REWRITE_DOCS=1 pytest tests/test_docs.py
`make docs` checks the links.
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
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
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
    assert right in rerun(page.format("", right).replace(f"{right}\n...\n", ""))
    with pytest.raises(AssertionError, match="exits with 1"):
        rerun(page.format(" --max-error 10%", right))
    assert rerun("```python\nprint(1)\n```\n").endswith("\n```text\n1\n```\n")
    assert abridged("a\nb 2\nc\nd\ne\n", "...\nb 1\nc\n...\ne\n") == "...\nb 2\nc\n...\ne\n"


def test_every_command_is_shown_somewhere():
    text = "".join(page.read_text() for page in PAGES)
    assert set(COMMANDS) <= set(re.findall(r"^\$ certlearn (\w+)", text, re.M))


def test_the_demo_is_the_first_example():
    first = re.search(r"^\$ (certlearn .*)", (ROOT / "README.md").read_text(), re.M)[1]
    assert f"/{first}\n" in (ROOT / "Makefile").read_text()
