"""Boxes: one label where a few conditions all hold, and another elsewhere."""
