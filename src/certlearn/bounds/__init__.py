"""Numbers in, numbers out: every bound, with explicit constants, rounded to the safe side."""

from certlearn.bounds.inverses import binomial_lower, binomial_upper, kl_lower, kl_upper

__all__ = ["binomial_lower", "binomial_upper", "kl_lower", "kl_upper"]
