"""What rule lists, boxes, scorecards and linear models share in their searches."""
