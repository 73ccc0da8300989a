"""Safe peeking: test a target after every label, and stop at the first decision."""
