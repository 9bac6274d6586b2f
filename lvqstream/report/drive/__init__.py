"""The picture of a drive, and the plots that it is made of."""

from lvqstream.report.drive.picture import drive_picture
from lvqstream.report.drive.plots import plot_decisions, plot_spectrogram, plot_speed, plot_verdict

__all__ = ["drive_picture", "plot_decisions", "plot_spectrogram", "plot_speed", "plot_verdict"]
