"""Every kind of page in Chromium. Set CHROMIUM if the browser is not on the PATH."""

import os
import shutil

import pytest

from tests.report_cases import CASES, MARKUP, case

pytestmark = pytest.mark.browser

# A4 is 180 mm wide inside the page's margins.
LAYOUTS = {"phone": (320, "screen"), "tablet": (700, "screen"), "A4": (680, "print")}

CUT_OFF = """() => {
  const width = document.documentElement.clientWidth, faults = [];
  if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
  for (const element of document.body.querySelectorAll("*")) {
    const box = element.getBoundingClientRect();
    const outside = box.width && (box.left < -0.5 || box.right > width + 0.5);
    const spills = element instanceof HTMLElement && element.clientWidth && element.innerText
      && element.scrollWidth > element.clientWidth + 1;
    if (outside || spills) faults.push(element.outerHTML.slice(0, 80));
  }
  return faults;
}"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if found is None:
        pytest.fail("These tests need Chromium: apt-get install chromium, or set CHROMIUM.")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=found)


@pytest.fixture
def tab(browser):
    """A page that collects what it should never do in `events`, and can reach no network."""
    page = browser.new_page(offline=True)
    page.events = []
    for event in ("console", "pageerror"):
        page.on(event, lambda message: page.events.append(str(message)))
    page.on("dialog", lambda dialog: (page.events.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: page.events.append(request.url))
    yield page
    page.close()


def opened(tab, name, folder):
    case(name).report(path := folder / "page.html")
    tab.goto(path.as_uri())
    return path.as_uri()


@pytest.mark.parametrize("name", CASES)
def test_a_page_is_quiet_and_whole(tab, name, tmp_path):
    address = opened(tab, name, tmp_path)
    for layout, (width, media) in LAYOUTS.items():
        tab.set_viewport_size({"width": width, "height": 900})
        tab.emulate_media(media=media)
        assert tab.evaluate(CUT_OFF) == [], layout
    assert tab.events == [address]


@pytest.mark.parametrize("name", ["tree", "card", "deep", "regression", "comparison", "risk"])
def test_markup_in_a_name_stays_text(tab, name):
    """As in a notebook, where no security policy stands behind the escaping."""
    tab.set_content(f"<p id=outside>Text</p>{case(name)._repr_html_()}")
    assert MARKUP in tab.inner_text(".certlearn")
    assert tab.locator("img, script").count() == 0 and tab.events == []
    assert tab.evaluate("getComputedStyle(outside).marginTop") == "16px"


def test_the_check_sees_what_is_cut_off(tab, tmp_path):
    opened(tab, "tree", tmp_path)
    tab.set_viewport_size({"width": 320, "height": 900})
    tab.add_style_tag(content="code { white-space: pre }")
    assert tab.evaluate(CUT_OFF)
