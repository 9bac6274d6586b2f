"""Sources of live speed readings."""
