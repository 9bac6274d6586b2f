"""The numerical training behind the estimators."""
