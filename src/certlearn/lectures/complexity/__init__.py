"""How rich a class is: labellings, shattering, VC dimension and Rademacher complexity."""
