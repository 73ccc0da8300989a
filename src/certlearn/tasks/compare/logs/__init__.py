"""Per-item scores of several models, from tables and from the logs of evaluation harnesses.

Each reader turns a file into `Run`s; `align` lines them up item by item.
"""
