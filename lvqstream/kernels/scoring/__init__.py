"""Band levels to each window's distances or estimate."""
