"""Speed logs of every kind, placed on a recording's clock."""
