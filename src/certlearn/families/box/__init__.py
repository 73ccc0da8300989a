"""Boxes: one label where a few conditions all hold, and another elsewhere."""

from certlearn.families.family import Family


class Box(Family):
    """Constants, and conjunctions of up to `max_conditions` conditions."""

    name = code = "box"
    noun = "box"
    subset_of = "rules"
