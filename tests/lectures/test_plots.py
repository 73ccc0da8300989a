import io
import math
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest

import certlearn
from certlearn import InputError, bounds, classes, covers, plots
from tests.lectures.own_classes import Above

measure = partial(certlearn.complexity, jobs=1, draws=1)
TRUTH = ((0.2, 0.7), (0.3, 0.9))


def line(axes, label):
    return next(line for line in axes.lines if line.get_label().startswith(label)).get_data()


def test_the_strips_lie_between_the_boxes_and_names_stay_text():
    table = {r"$\bad$": [2, 3, 9], "b": [2, 4, 9], "y": [r"$\in$", r"$\in$", "out"]}
    result = certlearn.closure(table, "y", positive=r"$\in$")
    figure = plots.closure_box(result, truth=((1, 5), (0, 6)))
    strips = [patch.get_bbox().bounds for patch in figure.axes[0].patches[:4]]
    assert strips == [(1, 0, 1, 6), (3, 0, 2, 6), (1, 0, 4, 2), (1, 4, 4, 2)]
    figure.savefig(io.BytesIO(), format="svg")


def test_the_strips_of_the_proof_have_their_mass_and_their_chance():
    box = certlearn.closure([(0.21, 0.5), (0.5, 0.89), (0.9, 0.9)], [1, 1, 0], max_error=0.2)
    left, right = plots.closure_strips(box, TRUTH).axes
    strips = [patch.get_bbox() for patch in left.patches[:4]]
    assert [strip.width * strip.height for strip in strips] == pytest.approx([0.05] * 4, abs=1e-4)
    assert left.get_title().endswith("Empty: right, bottom")
    rows, chances = line(right, "all four")
    x, y = np.random.default_rng(0).random((2, 4_000, 40))
    held = [((s.x0 <= x) & (x <= s.x1) & (s.y0 <= y) & (y <= s.y1)).any(axis=1) for s in strips]
    assert np.interp(40, rows, chances) == pytest.approx(np.all(held, axis=0).mean(), abs=0.025)
    assert (line(right, "the proof's floor")[1] <= chances + 1e-9).all()


def test_a_strip_is_closed_so_it_takes_a_whole_atom():
    box = certlearn.closure([(1, 1), (9, 9)], [1, 0], max_error=0.2)
    source = [(1, 1)] * 5 + [(2, 2)] * 4 + [(9, 9)]
    right = plots.closure_strips(box, ((0, 3), (0, 3)), source).axes[1]
    rows, chances = line(right, "all four")
    assert chances == pytest.approx(1 - 0.5**rows - 0.6**rows + 0.1**rows)


@pytest.mark.parametrize(
    ("points", "truth", "source", "message"),
    [
        ([(0.5, 0.5), (0.6, 0.6)], TRUTH, None, "no other row"),
        ([(0.5, 0.5), (2, 2)], TRUTH, None, "leave the unit square"),
        ([(0.5, 0.5), (0, 0)], ((0.4, 0.6), (0.4, 0.6)), None, "lower max_error"),
        ([(0.5, 0.5), (0, 0)], ((0.7, 0.2), (0.3, 0.9)), None, "truth must"),
        ([(0.5, 0.5), (0, 0)], TRUTH, "rectangle", "source must"),
    ],
)
def test_strips_that_would_mislead_are_refused(points, truth, source, message):
    with pytest.raises(InputError, match=message):
        plots.closure_strips(certlearn.closure(points, [1, 0]), truth, source)


@pytest.mark.parametrize(
    ("points", "family", "missing", "caption"),
    [
        ([1, 2, 3], "interval", 1, "x0 > 1.5 and x0 <= 2.5"),
        ([(0, 0), (1, 1), (2, 2)], "halfspace", 2, "x0"),
        ([1, 2], Above(), 1, "> 1"),
        (pd.DataFrame({"a": [1, 2]}), classes.Finite([lambda rows: rows.a > 1.5]), 3, "a > 1.5"),
    ],
)
def test_each_labelling_is_shaded_by_its_member_or_marked_missing(points, family, missing, caption):
    panels = plots.labellings(measure(points, family=family)).axes
    titles = [axes.get_title() for axes in panels]
    assert len(panels) == 2 ** len(points) and titles.count("no member gives this") == missing
    assert any(caption in title for title in titles)
    assert sum(len(axes.images) for axes in panels) == len(panels) - missing
    for axes in panels if isinstance(family, str) else ():  # Only these keep clear of the points.
        for image in axes.images:
            shaded, (left, right, bottom, top) = image.get_array()[..., 3] > 0, image.get_extent()
            for marks, is_positive in zip(axes.collections, (True, False), strict=True):
                for x, y in marks.get_offsets():
                    place = np.array([(y - bottom) / (top - bottom), (x - left) / (right - left)])
                    assert shaded[tuple((place * shaded.shape).astype(int))] == is_positive


def test_members_that_cannot_be_shaded_are_still_named():
    lookups = classes.Finite({"first": lambda rows: np.array([1, 0])[rows]})
    for points, family in (([0, 1], lookups), ({"c": ["u", "v"]}, "stump")):
        panels = plots.labellings(measure(points, family=family)).axes
        assert not any(axes.images for axes in panels)
        assert panels[2].get_title() in ("first", 'c = "u"', 'if c = "v": 0 else: 1')


def test_growth_leaves_all_labellings_after_the_vc_dimension():
    results = measure([1, 2], family="interval"), measure([(0, 1)], family="box")
    (axes,) = plots.growth(*results, most_rows=5).axes
    assert list(line(axes, "intervals (VC dimension 2)")[1]) == [2, 4, 7, 11, 16]
    assert list(line(axes, "boxes, at most")[1]) == [2, 4, 8, 16, 31]
    with pytest.raises(InputError, match="declares none"):
        plots.growth(measure([1, 2], family=Above(vc_dimension=None)))


def test_a_cover_is_drawn_with_the_bound_that_each_gamma_gives():
    balls, _, last = plots.cover(covers.cover_of("linear", 0.25), rows=100).axes
    assert [patch.center[0] for patch in balls.patches] == [-0.75, -0.25, 0.25, 0.75]
    gammas, totals = line(last, "the bound")
    formula = [2 * g + math.sqrt(2 * math.log(math.ceil(1 / g)) / 100) for g in gammas]
    assert totals == pytest.approx(formula)
    assert len(plots.cover(covers.cover_of("linear", 0.01, 400)).axes) == 2
    lone = covers.cover_of(classes.LossMatrix(), 0.5, table=[[0.2], [0.4]])
    assert "1 of 1 model" in plots.cover(lone).axes[0].get_title()


def test_the_mdl_picture_goes_past_the_choice():
    labels = [row > 50 and row % 7 > 0 and row < 97 for row in range(100)]
    result = certlearn.mdl(list(range(100)), labels, family="interval")
    bits, scores = line(plots.errors_against_bits(result).axes[0], "its score")
    assert max(bits) > result.bits and min(scores) == result.score


def test_a_choice_among_classes_is_drawn_with_their_own_prices_alone():
    unions = [classes.Intervals(count) for count in (1, 2, 3)]
    result = certlearn.mdl(range_ := np.arange(400), range_ // 80 % 2, family=unions)
    _, scores = line(plots.errors_against_bits(result).axes[0], "its score")
    assert len(scores) == 3 and scores[0] > scores[1] == result.score < scores[2]


def test_a_figure_shows_itself_and_pickles():
    figure = plots.cover(covers.cover_of("threshold", 0.5))
    assert pickle.loads(pickle.dumps(figure))._repr_png_().startswith(b"\x89PNG")


def test_a_notebook_shows_bounds_rounded_outward_and_members_as_rules():
    from IPython.lib.pretty import pretty

    ceiling = bounds.Bound("mine", "deterministic", "loss", 0.123401)
    floor = bounds.Bound("mine", "deterministic", "loss", 0.123499, side="lower")
    assert "<= 0.1235," in pretty(ceiling) and ">= 0.1234," in pretty(floor)
    assert pretty(bounds.growth("interval", 4)).startswith("at most 11 labellings")
    assert pretty(bounds.sauer(20_000, 20_000)).startswith("at most 2^20000 labellings")
    assert pretty(certlearn.erm([1, 2], [0, 1], family="halfspace").model).startswith("if ")


def test_a_result_of_the_wrong_kind_is_refused():
    result = certlearn.closure([1, 2], [0, 1])
    for name in set(plots.__all__) - {"bound_against_rows"}:
        with pytest.raises(InputError, match="draws"):
            getattr(plots, name)(result, *[TRUTH] * (name == "closure_strips"))


def test_equal_rows_do_not_hide_each_other():
    figure = plots.labellings(measure([3, 3], family="threshold"))
    assert "Some rows are equal" in figure.get_suptitle()
    assert figure.axes[0].collections[1].get_offsets().tolist() == [[3, -0.5], [3, 0.5]]
