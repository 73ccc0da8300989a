"""Claims about a score and its risks. None depends on a threshold."""
