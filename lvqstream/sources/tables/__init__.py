"""Delimited text as spreadsheets and loggers save it."""
