# The names that `__init__.py` imports on first use. Type checkers read this file too.

from .correction import correction_picture as correction_picture
from .correction import plot_correction as plot_correction
from .drive import drive_picture as drive_picture
from .drive import plot_decisions as plot_decisions
from .drive import plot_spectrogram as plot_spectrogram
from .drive import plot_speed as plot_speed
from .drive import plot_verdict as plot_verdict
from .model_plots import plot_differences as plot_differences
from .model_plots import plot_measured as plot_measured
from .model_plots import plot_projection as plot_projection
from .model_plots import plot_prototypes as plot_prototypes
from .model_plots import plot_relevances as plot_relevances
from .page import evaluation_report as evaluation_report
from .page import training_report as training_report
from .score_plots import plot_accuracy_by_speed as plot_accuracy_by_speed
from .score_plots import plot_accuracy_reject as plot_accuracy_reject
from .score_plots import plot_confusion as plot_confusion
from .score_plots import plot_densities as plot_densities
from .score_plots import plot_performance as plot_performance
from .score_plots import plot_reliability as plot_reliability
from .spectra import measure_spectra as measure_spectra
from .value_plots import plot_error_by_speed as plot_error_by_speed
from .value_plots import plot_error_by_value as plot_error_by_value
from .value_plots import plot_estimates as plot_estimates
from .value_plots import plot_value_prototypes as plot_value_prototypes
