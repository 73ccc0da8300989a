"""The commands and Python that the README and the docs show, run page by page."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from certlearn.cli import COMMANDS, main
from examples import make_tables

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(console|python)\n(.*?)^```", page.read_text(), re.M | re.S)


def commands(block):
    lines = block.replace("\\\n", " ").splitlines()
    return [
        shlex.split(line, comments=True)[2:] for line in lines if line.startswith("$ certlearn")
    ]


@pytest.fixture(scope="session")
def tables(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("tables"))
        make_tables.main()
    return folder


@pytest.mark.parametrize("page", [*filter(blocks, PAGES)], ids=lambda page: page.name)
def test_what_a_page_shows_runs(page, tables, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(tables, tmp_path / "here"))
    names = {"__name__": "__main__"}
    for kind, block in blocks(page):
        if kind == "python":
            exec(compile(block, page.name, "exec"), names)
        for words in commands(block):
            assert main(words) in ((0,) if words[0] == "verify" else (0, 1)), words


def test_every_command_is_shown_somewhere():
    shown = {words[0] for page in PAGES for _, block in blocks(page) for words in commands(block)}
    assert set(COMMANDS) <= shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles}
