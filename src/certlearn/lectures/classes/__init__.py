"""Hypothesis classes and their losses."""
