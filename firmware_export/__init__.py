"""C for a microcontroller from a trained model."""
