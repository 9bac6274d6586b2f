"""Speed from CAN frames and a DBC, for logs and the live bus alike."""

import logging

# Unless the caller handles its log, python-can prints each failure and each line that it skips.
logging.getLogger("can").addHandler(logging.NullHandler())
