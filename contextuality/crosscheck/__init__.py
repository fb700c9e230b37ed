"""Where the two simulators meet: exact predictions, set beside finite-energy simulations."""

from contextuality.crosscheck.certificates import cross_check_certificate
from contextuality.crosscheck.protocol import budget
from contextuality.crosscheck.relations import cross_check

__all__ = ["budget", "cross_check", "cross_check_certificate"]
