"""One module a job. Each takes typed input and returns a frozen result."""
