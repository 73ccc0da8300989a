"""One module a kind of claim. `base` says what a kind owns, and `registry` lists them."""
