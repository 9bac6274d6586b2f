"""A wheel over many drives: what is kept of each, the trend through them, and what lies ahead."""
