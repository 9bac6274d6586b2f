"""Speed logs by their format: tables, VBOX, GPX and TCX, and MDF files of decoded signals."""
