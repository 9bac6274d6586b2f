"""The parts of `reproduce_papers` and `bench_estimators`."""
