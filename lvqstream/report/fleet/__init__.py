"""What `track` found: its words, its picture and its page."""
