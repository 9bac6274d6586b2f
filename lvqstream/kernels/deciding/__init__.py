"""A scored window's status and reading."""
