"""Results as terminal text, HTML, plots and exported code."""
