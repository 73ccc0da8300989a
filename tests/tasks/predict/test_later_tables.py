"""A later table is read by the record of the first: equal answers, or an error, or a note."""

import csv
import datetime
import io
import json
import random
import re

import polars as pl
import pytest

import certlearn
from certlearn import InputError
from certlearn.cli import main
from certlearn.data.read import delimited, text_piece
from tests.saved_tables import written


def stump(table, **options):
    return certlearn.fit(table, "y", family="stump", method="occam", **options)


def learned(low, high):
    """A model that answers "low" for the cells `low`, and "high" for those of `high`."""
    labels = ["low"] * len(low) + ["high"] * len(high)
    return stump({"x": [*low, *high] * 20, "y": labels * 20})


def predicted(model, cells, **options):
    result = certlearn.predict(model, {"x": cells}, **options)
    return result.prediction.tolist(), " ".join(result.notices)


@pytest.mark.parametrize(
    "first", [(False, True), (0, 1), ("false", "TRUE"), ("0", "1")], ids="{0[1]!r}".format
)
def test_flags_match_in_any_spelling(first):
    model = learned(first[:1], first[1:])
    for later in ([True, False], [1, 0], [1.0, 0.0], ["1.0", "0"], ["True", "false"]):
        assert predicted(model, later, strict=True) == (["high", "low"], "")


def test_a_unit_may_not_change():
    percent, plain = learned(["6.5%", "8%"], ["16.9%", "22%"]), learned([6.5, 8], [16.9, 22])
    with pytest.raises(InputError, match=r'row 1.*"6.5" has no % sign'):
        predicted(percent, ["6.5"])
    with pytest.raises(InputError, match=r'"6.5%" is in "%".*plain numbers'):
        predicted(plain, ["6.5%"])
    with pytest.raises(InputError, match=r'is in "€".*in "\$"'):
        predicted(learned(["$5"], ["$9"]), ["€5"])
    answers, notices = predicted(percent, [0.065, 0.22])
    assert answers == ["low", "high"] and "read as shares" in notices


def test_ambiguous_cells_are_read_as_they_were_learned(tmp_path):
    commas = learned(["1.200,5", "900"], ["25.500", "30.000,25"])
    assert commas.predict(written(tmp_path, "id,x\na,25.500\n")).tolist() == ["high"]
    day_first = learned(["15/01/2024", "20/02/2024"], ["15/10/2024", "20/11/2024"])
    assert predicted(day_first, ["01/11/2024", "11/01/2024"])[0] == ["high", "low"]


@pytest.mark.parametrize(
    ("first", "cell", "words"),
    [
        ((["a"], ["b"]), "c", 'a category that the model never saw, such as "c"'),
        (([20, 30], [60, 80]), None, "no value, where the model learned from no gaps"),
        (([20, 30], [60, 80]), 2000, "far outside the 20 to 80"),
        (([90, 110], [150, 200]), 0, "far outside the 90 to 200"),
        (([0, 30], [600, 800]), -99, "far outside the 0 to 800"),
    ],
)
def test_unfamiliar_cells_are_counted_or_refused(tmp_path, monkeypatch, first, cell, words):
    monkeypatch.setattr(delimited, "PIECE_BYTES", 40)
    model, cells = learned(*first), first[0] * 30 + [cell, cell]
    pl.DataFrame({"n": 1, "x": cells}).write_csv(path := tmp_path / "a.csv")
    (notice,) = certlearn.predict(model, path).notices
    assert "2 rows have" in notice and words in notice
    with pytest.warns(UserWarning, match=r"2 rows have"):
        model.predict(path)
    model.save(tmp_path / "m.json")
    command = ["predict", str(tmp_path / "m.json"), str(path), "--out", str(tmp_path / "out.csv")]
    assert main([*command, "--strict"]) == 2 and not (tmp_path / "out.csv").exists()
    with pytest.raises(InputError, match=f"line {len(cells)}, column"):
        certlearn.predict(model, path, strict=True)


def test_a_larger_unit_is_noted_and_one_small_value_is_not():
    model = learned([1_500, 3_000], [40_000, 80_000])
    assert "2 rows have a value far outside" in predicted(model, [1.5, 80])[1]
    assert predicted(model, [1_500, 80_000, 80])[1] == ""


def test_only_used_columns_are_recorded_and_no_exact_value(tmp_path):
    table = {"x": [1234.5, 8765.4] * 20, "name": ["Ann"] * 40, "y": ["a", "b"] * 20}
    stump(table).save(tmp_path / "m.json")
    x, name = json.loads((tmp_path / "m.json").read_text())["schema"]["columns"]
    assert x["seen"] == {"span": [1000, 9000], "gaps": False} and "seen" not in name


@pytest.mark.filterwarnings("ignore:In column")
@pytest.mark.parametrize(
    ("text", "count"),
    [('x\n1\n""\n9\n', 3), ("x\n1\n\n9\n", 3), ("k,x\na,1\n,\nb,9\nTotal,10\n", 4)],
)
def test_no_row_is_dropped(tmp_path, text, count):
    assert len(learned([1], [9]).predict(written(tmp_path, text))) == count


def test_our_own_output_reads_back_the_same(tmp_path):
    model = stump({"=x": ["+ve", "-ve"] * 20, "y": ["@yes", "=no"] * 20})
    certlearn.predict(model, {"=x": ["+ve", "-ve"], "y": ["@yes", "=no"]}, out=tmp_path / "a.csv")
    assert "'+ve" in (tmp_path / "a.csv").read_text()
    again = certlearn.predict(model, tmp_path / "a.csv", strict=True)
    assert again.prediction.tolist() == ["@yes", "=no"]


def test_other_columns_are_copied_unparsed_unless_a_cell_needs_a_guard(tmp_path, monkeypatch):
    model, out = learned([1], [9]), io.BytesIO()
    with monkeypatch.context() as patch:
        patch.delattr(text_piece.TextPiece, "_records")  # It splits every field.
        certlearn.predict(model, written(tmp_path, "a,x,b\n007,1,-1.50\n12..5,9,\n"), out=out)
    assert out.getvalue() == b"a,x,b,prediction,rule\n007,1,-1.50,low,1\n12..5,9,,high,2\n"
    for cell in ("=1+1", "-2+3", "-1e3+A1", " @x", "+A1"):
        certlearn.predict(
            model, written(tmp_path, f"a,x,b\n1,1,{cell}\n"), out=(out := io.BytesIO())
        )
        assert f",'{cell}," in out.getvalue().decode()


SWAPPED = str.maketrans(",.", ".,")
KINDS = {
    "flag": (
        lambda rng: rng.random() < 0.5,
        [str, int, float, bool, lambda flag: str(flag).upper(), lambda flag: "NY"[flag]],
    ),
    "code": (lambda rng: rng.randint(1, 4), [int, float, "{:02}".format, "{}.0".format]),
    "share": (
        lambda rng: rng.randint(10, 300) / 1000,
        [float, "{:.1%}".format, lambda v: f"{v:.1%}".translate(SWAPPED), lambda v: f"{v:.3f}"],
    ),
    "amount": (
        lambda rng: rng.randint(1_000, 90_000),
        [
            int,
            "{:,}".format,
            "${:,.2f}".format,
            lambda v: f"{v:,}".translate(SWAPPED),
            lambda v: f"{v:,.2f}".translate(SWAPPED),
            lambda v: f"{v:,}".replace(",", "\xa0"),
        ],
    ),
    "day": (
        lambda rng: datetime.date(2024, rng.randint(1, 12), rng.choice([3, 7, 11, 25])),
        [f"{{:{form}}}".format for form in ("%F", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y")],
    ),
    "word": (
        lambda rng: rng.choice(["New York", "Zürich", "+ve", "a,b"]),
        [str, str.upper, " {} ".format, lambda word: word.replace(" ", "\xa0")],
    ),
}


def spelled_table(rng, folder, values, spellings, labels):
    columns = {rng.choice(["x", "X", " x"]): list(map(rng.choice(spellings), values)), "y": labels}
    if (form := rng.choice([",", ";", "\t", "frame", "parquet", "ndjson"])) == "frame":
        return columns
    if len(form) > 1:
        getattr(pl.DataFrame(columns), f"write_{form}")(folder / "table")
        return folder / "table"
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    csv.writer(text := io.StringIO(), delimiter=form).writerows(rows)
    return written(folder, text.getvalue().encode(rng.choice(["utf-8", "utf-16"])))


def in_two_spellings(seed, folder):
    """What comes of fitting on one spelling of a table and predicting on another."""
    rng = random.Random(seed)
    draw, spellings = rng.choice(list(KINDS.values()))
    values = [draw(rng) for _ in range(60)]
    labels = ["high" if value > min(values) else "low" for value in values]
    if len(set(values)) > 4:
        labels = ["high" if value > sorted(values)[30] else "low" for value in values]
    count = rng.choice([1, 3, 60])  # Few rows give few signs of how they are written.
    try:
        model = stump(first := spelled_table(rng, folder, values, spellings, labels))
        expected = certlearn.predict(model, first).prediction[:count].tolist()
        later = spelled_table(rng, folder, values[:count], spellings, labels[:count])
        result = certlearn.predict(model, later)
    except InputError:
        return "refused"
    if result.prediction.tolist() == expected:
        return "equal"
    assert any(re.search("ambiguous|rows? ha(s|ve) |% sign", note) for note in result.notices)
    return "noted"


def test_two_spellings_give_equal_answers_or_an_error_or_a_note(tmp_path):
    outcomes = [in_two_spellings(seed, tmp_path) for seed in range(40)]
    assert outcomes.count("equal") >= 30
