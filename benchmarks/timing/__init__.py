"""The parts of benchmarks/speed.py. Each is a function of a `Bench` that prints its tables."""
