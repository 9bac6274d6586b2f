"""Samples to band levels, with each frame's fault and speed."""
