"""The LVQ family as scikit-learn estimators, and the reject option around them."""

from lvqstream.learn.glvq import GLVQ
from lvqstream.learn.lvq1 import LVQ1
from lvqstream.learn.reject import RejectOption, performance_scorer
from lvqstream.learn.relevance import GMLVQ, GRLVQ

__all__ = ["GLVQ", "GMLVQ", "GRLVQ", "LVQ1", "RejectOption", "performance_scorer"]
