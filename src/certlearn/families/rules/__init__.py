"""Rule lists: the first conjunction that holds gives the answer."""

from certlearn.families.family import Family


class Rules(Family):
    """Ordered lists of conjunctions, with up to `max_conditions` conditions in all."""

    name = code = "rules"
    noun = "rule list"
