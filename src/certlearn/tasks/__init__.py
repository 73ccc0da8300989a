"""One folder a command. `run.py` holds its function; its options, text and page lie beside it."""
