from .glvq import GLVQ as GLVQ
from .lvq1 import LVQ1 as LVQ1
from .regressor import LVQRegressor as LVQRegressor
from .reject import RejectOption as RejectOption
from .reject import performance_scorer as performance_scorer
from .relevance import GMLVQ as GMLVQ
from .relevance import GRLVQ as GRLVQ
