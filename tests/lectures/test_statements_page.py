"""Each call in docs/statements.md shows what its row says."""

import re
from pathlib import Path

import pytest
from matplotlib.figure import Figure

from certlearn.tasks.audit.result import Audited
from certlearn.tasks.audit.statements.run import STATEMENTS

PAGE = (Path(__file__).parents[2] / "docs" / "statements.md").read_text("utf-8")
ROWS = re.findall(r"^\| `(.+?)` \| (.+?) \| .+? \| `(.+)` \| `(.+)` \|$", PAGE, re.M)


@pytest.fixture(scope="module")
def names():
    exec(re.search(r"```python\n(.*?)```", PAGE, re.S)[1], found := {})
    return found


def test_every_row_is_read_and_every_statement_has_one():
    assert len(ROWS) == PAGE.count("\n| `")
    assert {row[0] for row in ROWS} == set(STATEMENTS)


@pytest.mark.parametrize(("name", "kind", "call", "shown"), ROWS, ids=[row[0] for row in ROWS])
def test_a_call_shows_what_its_row_says(name, kind, call, shown, names):
    result = eval(call, names)
    if isinstance(result, Audited):
        assert name in {method.name for method in result.methods}
        assert {method.verdict for method in result.methods} == {shown}
    elif isinstance(result, Figure):
        assert shown in " ".join([result.get_suptitle(), *(a.get_title() for a in result.axes)])
    else:
        assert shown in str(result)
