"""The parts of the firmware benchmark."""
