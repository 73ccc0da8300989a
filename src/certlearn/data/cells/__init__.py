"""What a single cell means: as text, as a number and as a date."""
