import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import pytest

from certlearn import InputError
from certlearn.display.charts import drawing, inline_svg, save_figure
from tests.report_cases import MARKUP

NAMES = [MARKUP, r"$\bad$", '<g id="a"><style></style>', "日本語"]


def chart(names=NAMES):
    with drawing(8, 2) as figure:
        axes = figure.subplots()
        axes.plot([0, 1, 2, 3], "o")
        axes.set_yticks(range(len(names)), names)
    return figure


def test_a_users_text_stays_text_and_nothing_reaches_the_page():
    elements = list(ElementTree.fromstring(inline_svg(chart())).iter())
    tags = {element.tag.split("}")[1] for element in elements}
    assert tags <= {"svg", "defs", "g", "path", "use", "text", "clipPath", "rect"}
    assert set(NAMES) <= {element.text for element in elements}
    assert not any("id" in element.attrib for element in elements if element.tag.endswith("}g"))


def test_the_users_matplotlib_style_does_not_change_a_chart():
    plain = inline_svg(chart())
    with matplotlib.rc_context({"text.color": "white", "font.size": 30}):
        assert inline_svg(chart()) == plain
        assert matplotlib.rcParams["text.parse_math"]


@pytest.mark.parametrize("kind", ["svg", "png", "pdf"])
def test_equal_charts_give_equal_files(kind, tmp_path):
    for name in "ab":
        save_figure(chart(NAMES[:2]), tmp_path / f"{name}.{kind}")
    saved = (tmp_path / f"a.{kind}").read_bytes()
    assert saved == (tmp_path / f"b.{kind}").read_bytes() and b"Date" not in saved


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.svg"):
        save_figure(chart(), tmp_path / "chart.gif")


def test_a_page_with_no_chart_does_not_import_matplotlib():
    script = "import certlearn, sys; certlearn.certify(errors=0, rows=9)._repr_html_(); "
    subprocess.run(
        [sys.executable, "-c", script + "assert 'matplotlib' not in sys.modules"], check=True
    )
