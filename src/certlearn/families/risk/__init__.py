"""What the families share when they learn a risk, in place of a label."""
