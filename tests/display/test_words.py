import pytest

from certlearn.display.words import percent, proportion, whole_percent


@pytest.mark.parametrize(
    ("share", "three_digits", "whole"),
    [
        (0, "0%", "0%"),
        (3e-6, "0.000300%", "0.0003%"),
        (0.004, "0.400%", "0.4%"),
        (0.126, "12.6%", "13%"),
        (0.996, "99.6%", "99.6%"),
        (0.99997, "99.997%", "99.997%"),
        (1, "100%", "100%"),
    ],
)
def test_a_few_are_never_none_and_nearly_all_never_all(share, three_digits, whole):
    assert (percent(share), whole_percent(share)) == (three_digits, whole)


def test_bounds_round_to_the_safe_side():
    assert (percent(0.12341, "up"), percent(0.12349, "down")) == ("12.4%", "12.3%")
    assert (proportion(0.769, "down"), proportion(0.9996)) == ("0.76", "0.9996")
