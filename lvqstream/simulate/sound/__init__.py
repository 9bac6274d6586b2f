"""The sources of sound, and how they become a waveform."""
