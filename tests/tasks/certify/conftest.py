import json

import pytest

from certlearn import certify, load, verify


@pytest.fixture
def certified(tmp_path):
    """`certify`, whose file must then load whole and verify."""

    def run(table=None, target=None, *, against=None, **options):
        result = certify(table, target, out=tmp_path / "saved.json", jobs=1, **options)
        checked = verify(tmp_path / "saved.json", table if against is None else against, jobs=1)
        assert checked.valid, checked.reason
        assert load(tmp_path / "saved.json").saved == result.saved
        json.dumps(result.to_dict(), allow_nan=False)
        assert result.text(verbose=True)
        return result

    return run
