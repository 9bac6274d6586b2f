"""What `listen` and `record` show while they run, and when they end."""
