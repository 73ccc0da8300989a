"""Points cards: small whole points for a few conditions, and a cut-off."""

from certlearn.families.family import Family


class PointsCard(Family):
    """Cards of up to `max_conditions` conditions, each worth from -9 to 9 points."""

    name = code = "score"
    noun = "points card"
    tasks = ("classification", "risk")
    optimism = (0.25, 0.03)
