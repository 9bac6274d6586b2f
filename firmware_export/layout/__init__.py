"""A model as numbers in a chip's memory."""
