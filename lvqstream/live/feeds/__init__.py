"""Speed as it happens."""
