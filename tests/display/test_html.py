import json
import re
from html.parser import HTMLParser

import polars as pl
import pytest
from msgspec.structs import replace

import certlearn
from certlearn.bounds import binomial_upper
from certlearn.cli import main
from certlearn.display.html.blocks import Step
from certlearn.display.html.scale import Scale
from certlearn.display.words import percent
from certlearn.models.forms import leaves
from certlearn.tasks.certified.result import Certified
from certlearn.tasks.certified.text import headline
from tests.report_cases import CASES, MARKUP, case, table


class Parsed(HTMLParser):
    """The tags and the visible text of a page, whose tags must nest."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self._open = set(), "", []
        self.feed(html)
        assert not self._open

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self._open += [] if tag in ("meta", "link") else [tag]
        assert not any(name.startswith("on") or name == "src" for name, _ in attrs)

    def handle_endtag(self, tag):
        assert self._open.pop() == tag

    def handle_data(self, data):
        self.text += "" if self._open[-1:] == ["style"] else data


def text_of(name):
    return Parsed(case(name)._page().document()).text


def blocks(name, title):
    return next(part.blocks for part in case(name)._page().sections if part.title == title)


@pytest.mark.parametrize("name", CASES)
def test_pages_are_well_formed_and_self_contained(name, tmp_path):
    case(name).report(tmp_path / "page.html")
    for html in ((tmp_path / "page.html").read_text("utf-8"), case(name)._repr_html_()):
        assert not Parsed(html).tags & {"script", "img", "iframe", "a"}
        html = re.sub(r' xmlns(:xlink)?="[^"]*"', "", html)  # Names, which nothing fetches.
        assert not re.search(r"https?:|url\([^#]|@import|\u202e|\bnan\b|None[^:]", html)
    assert "<html" not in case(name)._repr_html_()


def test_a_certificate_has_every_part():
    text = text_of("tree")
    assert headline(case("tree").saved) in text and MARKUP in text
    for part in ("Price of the sample", "Size against ceiling", "certlearn verify", "not verified"):
        assert part in text
    assert all(line in text for line in case("tree").certificate.assumptions)


@pytest.mark.parametrize("name", ["tree", "deep", "constant"])
def test_each_rule_is_drawn_with_its_own_figures(name):
    rows = [row for row in blocks(name, "The model")[0].rows if row[0].answer is not None]
    claims, answers = case(name).certificate.of_kind("rule"), leaves(case(name).model.form)
    for row, claim, leaf in zip(rows, claims, answers, strict=True):
        assert isinstance(row[0], Step) and row[0].answer == leaf.label
        assert (row[1], row[3]) == (f"{claim.rows:,}", percent(claim.upper, "up"))


def test_the_parts_of_the_ceiling():
    certificate, rows = (
        case("tree").certificate,
        blocks("tree", "Where the ceiling comes from")[0].rows,
    )
    seen = certificate.errors / certificate.rows_counted
    alone = binomial_upper(certificate.errors, certificate.rows_counted, 0.05)
    parts = [seen, alone - seen, certificate.error_upper - alone]
    assert [row[1].lstrip("+ ") for row in rows[:3]] == [*map(percent, parts)]
    assert blocks("counts", "Where the ceiling comes from")[0].rows[2][1] == "+ 0%"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("grouped", "Target not met"),
        ("drift", "are refuted"),
        ("sequential", "Refuted"),
        ("verified", "the ceiling is unconfirmed"),
        ("confirmed", "Verified against its table"),
        ("deep", "Errors by subgroup"),
        ("card", "Add up the points"),
        ("comparison", "2 of 3 models could be the best"),
        ("audit", "No certified method"),
        ("plan", "149"),
        ("referral", "Error among the rows answered is at most"),
        *(("risk", part) for part in ("Gini", "KS", "Decision curve (seen)", "Risks by subgroup")),
    ],
)
def test_outcomes_are_on_the_page(name, words):
    assert words in text_of(name)


def test_the_card_and_its_bands_are_those_of_the_certificate():
    card = blocks("risk", "The model")[1]
    assert [chip.points for chip in card.columns[0][1]] == ["0", "+1", "+5", "0"]
    rows = blocks("risk", "Risk by band")[0].rows
    for row, band in zip(rows, case("risk").certificate.bands, strict=True):
        assert row[2:4] == [str(band.rows), str(band.positives)]
        low, high = (float(end.rstrip("%")) / 100 for end in row[5].split(" to "))
        assert low <= band.lower < band.upper <= high


def test_a_warning_stands_above_the_claim():
    saved = case("counts").saved
    warned = replace(saved, certificate=replace(saved.certificate, warnings=("Void.",)))
    text = Parsed(Certified(warned)._repr_html_()).text
    assert text.index("Warning: Void.") < text.index(headline(saved))
    assert Certified(warned).text().startswith("Warning: Void.")


def test_report_needs_the_table_since_its_status_says_that_the_file_is_valid():
    with pytest.raises(certlearn.InputError, match="Give the table"):
        certlearn.report(case("referral"))


def test_a_rejected_certificate_shows_no_claim():
    assert "Rejected" in text_of("rejected") and "%" not in text_of("rejected")


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame(table()).write_csv("my rows.csv")
    case("tree").save("loans.model.json")
    saved = json.loads((tmp_path / "loans.model.json").read_text("utf-8"))
    saved["certificate"]["assumptions"] += ["Nothing is assumed."]
    (tmp_path / "loans.model.json").write_text(json.dumps(saved))
    status = main(["report", "loans.model.json", str(tmp_path / "my rows.csv"), "--json"])
    assert json.loads(capsys.readouterr().out)["report"] == "loans.html"
    text = Parsed((tmp_path / "loans.html").read_text("utf-8")).text
    assert status == 0 and "verify loans.model.json 'my rows.csv'" in text
    assert "Nothing is assumed" not in text and str(tmp_path) not in text

    saved["certificate"]["error_upper"] /= 2
    (tmp_path / "loans.model.json").write_text(json.dumps(saved))
    assert main(["report", "loans.model.json", "my rows.csv"]) == 1
    assert "Rejected" in (tmp_path / "loans.html").read_text("utf-8")
    assert main(["report", "loans.model.json", "my rows.csv", "--out", "my rows.csv"]) == 2


@pytest.mark.parametrize("ends", [(0, 0), (0.3, 0.3), (-0.08, 0.74), (1e-7, 3e-7), (120, 9000)])
def test_scales_hold_their_values(ends):
    scale = Scale.around(*ends)
    assert scale.low <= ends[0] + 1e-12 and ends[1] - 1e-12 <= scale.high > scale.low
    assert scale.high - scale.low <= 2 * (ends[1] - ends[0] or ends[1] or 1)
