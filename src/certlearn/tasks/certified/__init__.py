"""A model with its certificate: what `fit`, `certify` and `load` return, and how it is shown."""
