"""Rule lists: the first conjunction that holds gives the answer."""
