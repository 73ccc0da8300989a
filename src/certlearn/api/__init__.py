"""The public functions, and results that save, report and display themselves."""
