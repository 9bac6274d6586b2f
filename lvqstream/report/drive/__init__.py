"""The picture of a drive, and the plots that it is made of."""
