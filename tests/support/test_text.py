"""Bytes become the text that was saved, or an error."""

import pytest

from certlearn import InputError
from certlearn.support.text import text_of


@pytest.mark.parametrize("text", ["", "if x then y", "5 €\n€\n", "°C", "name,café", "a,µg\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_short_texts_come_back(text, encoding):
    assert text_of(text.encode(encoding), "It") == text


def test_bytes_that_are_no_text_are_refused():
    with pytest.raises(InputError, match="It is not whole text"):
        text_of(b"x\x81\xff\x8d y", "It")
