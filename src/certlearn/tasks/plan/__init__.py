"""`plan`: how many rows to label, before labelling any."""
