"""What all results share: wording, the HTML page, and the way to draw a chart."""
