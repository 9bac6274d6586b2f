"""Audio from a microphone, in blocks that know when they were captured."""
