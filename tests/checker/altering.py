"""Altering a certificate, and asking the checker about it."""

import copy
from functools import cache

from certlearn import checker
from certlearn.certificate.format.files import as_json
from certlearn.tasks.verify.evidence import plain_evidence
from tests.certificates import certificate, rows_of


@cache
def _content(name):
    return as_json(certificate(name))


def content(name):
    return copy.deepcopy(_content(name))


def objection(saved, name):
    """Why the checker refuses this content, on the rows of a sample; None if it accepts it."""
    try:
        judge = checker.Checker(saved)
        judge.judge(plain_evidence(judge, rows_of(name)))
    except (checker.Rejected, *checker.MALFORMED) as reason:
        return repr(reason)
    return None
