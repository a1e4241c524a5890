"""A detector in 8-bit integers, which a CPU runs faster. It needs no torch."""
