"""What the commands print and draw on a terminal."""
