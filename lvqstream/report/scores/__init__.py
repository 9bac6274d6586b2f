"""Scores as tables, plots and a page, for each kind of model. Only the plots need matplotlib."""

from lvqstream.model import Model
from lvqstream.report.scores.class_tables import ClassTables
from lvqstream.report.scores.value_tables import ValueTables
from lvqstream.study.scores.assessment import Assessment


def tables_for(model: Model, scores: Assessment) -> ClassTables | ValueTables:
    """The one place where the terminal and the report ask for the kind of model."""
    return ClassTables(model, scores) if scores.values is None else ValueTables(model, scores)
