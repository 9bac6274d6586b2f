"""Saving a drive: its audio, its speed log and its row in a manifest."""
