"""What a model answered on labelled recordings, and how good that was."""
