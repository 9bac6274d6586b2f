"""The parts of `tools.bench_trust`."""
