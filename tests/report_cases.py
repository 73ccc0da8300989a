"""Results of every kind, with markup and very long words wherever a user's text can appear."""

import json
from functools import cache

import numpy as np

import certlearn
from tests.typed_models import issued

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"
LONG = "W" * 90
LABELS = np.array(["</td></table><b>no", f"yes{LONG}"])


@cache
def table():
    rng = np.random.default_rng(0)
    x, other = rng.integers(0, 100, (2, 400))
    truth = (((x > 50) & (other > 30)) ^ (rng.random(400) < 0.05)).astype(int)
    site = rng.choice([MARKUP, LONG, "a\u202eb"], 400)
    return {MARKUP: x, LONG: other, f"site{MARKUP}": site, f"y{MARKUP}": LABELS[truth]}


def _typed(text, **options):
    names = {"X": json.dumps(MARKUP), "NO": json.dumps(LABELS[0]), "YES": json.dumps(LABELS[1])}
    return certlearn.certify(table(), f"y{MARKUP}", rules=text.format(**names), **options)


def _deep():
    opening = [f"{'    ' * n}if {{X}} > {5 * n}:" for n in range(14)]
    closing = [f"{'    ' * n}else:  {{NO}}" for n in reversed(range(14))]
    return _typed("\n".join(opening) + "  {YES}\n" + "\n".join(closing), by=f"site{MARKUP}")


def _regression():
    rows = {MARKUP: table()[MARKUP], "y": table()[MARKUP] / 2 + table()[LONG] / 10}
    return certlearn.fit(rows, target="y", task="regression", range=(0, 100), jobs=1)


def _black_box(**options):
    rows = table() | {"guess": np.roll(table()[f"y{MARKUP}"], 1), "batch": np.arange(400) // 4}
    return certlearn.certify(rows, f"y{MARKUP}", prediction="guess", **options)


def _comparison():
    right = np.random.default_rng(0).random((3, 200)) < [[0.8], [0.75], [0.3]]
    return certlearn.compare(dict(zip((MARKUP, LONG, "$x$"), right, strict=True)))


def _fit(family):
    options = {"family": family, "max_depth": 2, "positive": LABELS[1], "jobs": 1}
    return certlearn.fit(table(), target=f"y{MARKUP}", **options)


def _drift():
    later = table() | {f"y{MARKUP}": table()[f"y{MARKUP}"][::-1]}
    later[LONG] = later[LONG] + 0.5  # So that no row is one of the old.
    return certlearn.certify(later, model=case("tree"))


def _card(**options):
    """A typed card, with bands and a threshold or a range of referral."""
    x, other, site = (json.dumps(name) for name in (MARKUP, LONG, f"site{MARKUP}"))
    no, yes = map(json.dumps, LABELS)
    text = f"""
    {x}      up to 30: 0   over 30 to 50: 1   over 50: 5
    {other}  over 30: 4
    {site}   {json.dumps(MARKUP)}, {json.dumps(LONG)}: 1
    points   risk
    0 to 4   3%
    5 to 8   6%
    9 to 10  93%
    if points >= 9: {yes}
    {"elif points >= 6: refer" * options.pop("refers", False)}
    else: {no}
    """
    return issued(table(), f"y{MARKUP}", text, positive=LABELS[1], **options)


_MAKERS = {
    "risk": lambda: _card(risk=True, by=f"site{MARKUP}", min_sensitivity=0.5),
    "referral": lambda: _card(refers=True, max_error=0.01, abstain=True),
    "tree": lambda: _fit("tree"),
    "card": lambda: _fit("score"),
    "regression": _regression,
    "deep": _deep,
    "constant": lambda: _typed("{NO}\n"),
    "grouped": lambda: _black_box(group="batch", max_error=0.01, tried=3),
    "sequential": lambda: _black_box(sequential=True, max_error=0.1),
    "counts": lambda: certlearn.certify(errors=0, rows=10),
    "drift": _drift,
    "verified": lambda: certlearn.report(case("tree"), table()),
    "confirmed": lambda: certlearn.report(case("constant"), table()),
    "rejected": lambda: certlearn.report(case("tree"), {k: v[1:] for k, v in table().items()}),
    "comparison": _comparison,
    "audit": lambda: certlearn.audit("threshold", rows=40, trials=4, family="stump", jobs=1),
    "plan": lambda: certlearn.plan(max_error=0.02),
}
CASES = tuple(_MAKERS)


@cache
def case(name):
    return _MAKERS[name]()
