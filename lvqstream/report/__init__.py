"""Pictures and the HTML report. Each `plot_` function draws on a matplotlib axis."""

from lvqstream.report.drive import (
    drive_picture,
    plot_decisions,
    plot_spectrogram,
    plot_speed,
    plot_verdict,
)
from lvqstream.report.model_plots import (
    plot_differences,
    plot_measured,
    plot_projection,
    plot_prototypes,
    plot_relevances,
)
from lvqstream.report.page import evaluation_report, training_report
from lvqstream.report.score_plots import (
    plot_accuracy_by_speed,
    plot_accuracy_reject,
    plot_confusion,
    plot_densities,
    plot_performance,
)
from lvqstream.report.spectra import measure_spectra

__all__ = [
    "drive_picture",
    "evaluation_report",
    "measure_spectra",
    "plot_accuracy_by_speed",
    "plot_accuracy_reject",
    "plot_confusion",
    "plot_decisions",
    "plot_densities",
    "plot_differences",
    "plot_measured",
    "plot_performance",
    "plot_projection",
    "plot_prototypes",
    "plot_relevances",
    "plot_spectrogram",
    "plot_speed",
    "plot_verdict",
    "training_report",
]
