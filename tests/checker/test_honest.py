"""The checker accepts every sort of certificate that the package issues, however it is counted."""

import pytest

from certlearn import checker
from certlearn.certificate.format.files import as_json
from certlearn.tasks.verify.evidence import fast_evidence, plain_evidence
from tests.certificates import NAMES, ONE, certificate, rows_of


@pytest.mark.parametrize("name", NAMES)
def test_both_passes_find_the_same_and_it_is_accepted(name):
    saved, rows = certificate(name), rows_of(name)
    judge = checker.Checker(as_json(saved))
    fast, plain = fast_evidence(saved, rows, ONE), plain_evidence(judge, rows)
    for part in ("rows", "groups", "fingerprint", "split_seed", "design", "subgroups"):
        assert getattr(fast, part) == getattr(plain, part)
    judge.judge(plain)
    judge.judge(fast)
