"""Scorecards: small whole points for a few conditions, and a cut-off."""

from certlearn.families.score.search import Scorecard

__all__ = ["Scorecard"]
