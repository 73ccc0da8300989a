"""The certificate of a model that is typed as text, with no search."""

from dataclasses import replace

from certlearn.certificate.candidate import fixed
from certlearn.certificate.issue import issue
from certlearn.data.reading import read_rows
from certlearn.models.text.parser import parse_rules
from certlearn.support.parallel import Workers
from certlearn.tasks.certified.result import Certified
from certlearn.tasks.options import ClaimOptions


def issued(table, target, text, *, risk=False, tuned=False, group=None, range=None, **options):
    rows = read_rows(table, target, group=group, range=range)
    lot_size = options.pop("lot_size", None)
    spec = ClaimOptions(**options).spec("fixed", rows.schema, risk=risk)
    spec = replace(spec, lot_size=lot_size)
    model = parse_rules(text, rows.schema, positive=spec.positive)
    candidate = replace(fixed(model.form, model.family), tuned=tuned)
    return Certified(issue(rows, candidate, spec, Workers(1))[0])
