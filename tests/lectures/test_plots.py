import io

import pytest

import certlearn
from certlearn import InputError, plots


def test_the_strips_lie_between_the_boxes_and_names_stay_text():
    table = {r"$\bad$": [2, 3, 9], "b": [2, 4, 9], "y": [r"$\in$", r"$\in$", "out"]}
    result = certlearn.closure(table, "y", positive=r"$\in$")
    figure = plots.closure_box(result, truth=((1, 5), (0, 6)))
    strips = [patch.get_bbox().bounds for patch in figure.axes[0].patches[:4]]
    assert strips == [(1, 0, 1, 6), (3, 0, 2, 6), (1, 0, 4, 2), (1, 4, 4, 2)]
    figure.savefig(io.BytesIO(), format="svg")


def test_there_is_a_panel_for_each_labelling():
    assert len(plots.labellings(certlearn.complexity([1, 2, 3], family="interval")).axes) == 7


def test_the_mdl_picture_goes_past_the_choice():
    labels = [row > 50 and row % 7 > 0 and row < 97 for row in range(100)]
    result = certlearn.mdl(list(range(100)), labels, family="interval")
    bits, scores = plots.errors_against_bits(result).axes[0].lines[1].get_data()
    assert max(bits) > result.bits and min(scores) == result.score


def test_a_result_of_the_wrong_kind_is_refused():
    result = certlearn.closure([1, 2], [0, 1])
    for draw in (plots.closure_box, plots.labellings, plots.errors_against_bits, plots.audit):
        with pytest.raises(InputError, match="draws"):
            draw(result)
