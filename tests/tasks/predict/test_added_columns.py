"""What `predict` adds for risks, cards, referrals and intervals."""

import io
import json
import math

import polars as pl
import pytest

import certlearn
from certlearn.data.columns import Field, Schema
from certlearn.models.predictor import Predictor, predictions
from certlearn.models.text.parser import parse_rules
from certlearn.support.errors import InputError
from tests.certificates import sample_path, table_of

CARD = """
score = 0
    + 4 if nodes > 2
    + 5 if nodes > 6
    + 4 if size = "large"
    + 2 if pgr is missing
if score >= 9: 1
elif score >= 4: refer
else: 0
"""
FIELDS = (Field("nodes", "number"), Field("size", "text"), Field("pgr", "number"))
ROWS = {"nodes": [0, 3, 7, 0], "size": ["small", "large", "Large", "x"], "pgr": [1, 1, None, None]}


def card():
    schema = Schema(FIELDS, Field("y", "text"), ("0", "1"), "integer")
    return parse_rules(CARD, schema, positive="1")


def test_a_card_gives_its_points_and_reasons_and_leaves_a_referral_empty():
    (frame,) = Predictor(card(), ROWS).frames()
    assert frame.columns[3:] == ["prediction", "rule", "points", "reason_1", "reason_2", "reason_3"]
    assert frame.drop(ROWS).rows() == [
        (0, 2, 0, None, None, None),
        (None, 3, 8, "nodes", "size", None),
        (1, 1, 15, "nodes", "size", "pgr"),
        (0, 2, 2, "pgr", None, None),
    ]
    assert predictions(card(), ROWS).tolist() == [0, None, 1, 0]


def test_a_name_that_the_table_has_gets_a_suffix():
    predictor = Predictor(card(), ROWS | {"Points": [0] * 4, "reason_1": [0] * 4})
    assert [predictor.names[name] for name in ("points", "reason_1")] == ["points_2", "reason_1_2"]


def test_a_card_gives_the_risk_and_band_of_its_points():
    found = certlearn.predict(sample_path("tuned card"), {"risk": [0.1, 0.5, 0.9]}).to_dict()
    assert (found["points"], found["band"]) == ([0, 1, 3], [1, 2, 3])
    assert found["risk"] == pytest.approx([1 / (1 + math.exp(2 - x)) for x in (0, 1, 3)])


def test_a_column_of_scores_is_answered_as_it_was_counted(tmp_path):
    result, table = certlearn.load(sample_path("referral")), pl.DataFrame(table_of("referral"))
    form = result.model.form
    referred = table["risk"].is_between(float(form.refer_from), float(form.threshold), "left")
    answers = result.predict(table).tolist()
    assert 0 < referred.sum() < len(table)
    assert [answer is None for answer in answers] == referred.to_list()
    assert certlearn.predict(result, table).prediction.tolist() == answers
    table.write_csv(tmp_path / "rows.csv")
    certlearn.predict(result, tmp_path / "rows.csv", out=(text := io.BytesIO()))
    written = pl.read_csv(text.getvalue())
    assert written.columns[-4:] == ["prediction", "rule", "risk_2", "band"]
    assert written["prediction"].to_list() == answers


def test_an_interval_has_its_ends():
    found = certlearn.predict(sample_path("cover"), {"size": [1.0, 10.0]}).to_dict()
    assert (found["lower"], found["prediction"], found["upper"]) == ([2, 20], [4, 22], [6, 24])


def test_a_mere_ranking_gives_scores_and_no_labels():
    result, table = certlearn.load(sample_path("fixed tree")), {"risk": [0.1, 0.5]}
    found = json.loads(json.dumps(certlearn.predict(result, table).to_dict()))
    assert (found["prediction"], found["score"]) == ([None, None], [0.1, 0.8])
    with pytest.raises(InputError, match="only ranks"):
        result.predict(table)
