"""What rule lists, boxes, points cards and linear models share in their searches."""
