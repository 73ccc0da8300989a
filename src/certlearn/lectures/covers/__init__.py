"""γ-covers: finite sets with a member within γ of every member of a class."""
