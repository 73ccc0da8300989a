"""From cells to typed values: each column's kind, and the style it is written in."""
