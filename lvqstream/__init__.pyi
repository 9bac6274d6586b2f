from .errors import LvqstreamError as LvqstreamError
from .learn import GLVQ as GLVQ
from .learn import GMLVQ as GMLVQ
from .learn import GRLVQ as GRLVQ
from .learn import LVQ1 as LVQ1
from .learn import LVQRegressor as LVQRegressor
from .learn import RejectOption as RejectOption
from .live import listen as listen
from .model import Costs as Costs
from .model import Model as Model
from .model import load as load
from .sources.manifest import Recording as Recording
from .sources.manifest import read_manifest as read_manifest
from .sources.speedlog.log import SpeedOptions as SpeedOptions
from .stream import Decision as Decision
from .stream import Decisions as Decisions
from .stream import Evidence as Evidence
from .stream import Stream as Stream
from .stream import Verdict as Verdict
from .study.adaptation import adapt as adapt
from .study.batch import classify_files as classify_files
from .study.evaluation import evaluate as evaluate
from .study.recalibration import recalibrate as recalibrate
from .study.settings import Settings as Settings
from .study.tracking import track as track
from .study.training import train as train

__version__: str
