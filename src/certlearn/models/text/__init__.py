"""A model as text, and back. The text is the whole model."""
