"""Audio from a microphone, in blocks with their times of capture."""
