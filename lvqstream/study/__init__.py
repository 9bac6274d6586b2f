"""From recordings to a model, and from a model and recordings to scores and a report."""
