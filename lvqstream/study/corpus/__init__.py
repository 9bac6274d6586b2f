"""Labelled recordings as features in memory, and how they are held out."""
