"""Why a frame or a window has no label. Where several reasons apply, the highest code is given."""

STATUSES = (
    "accepted",
    "ambiguous",
    "unfamiliar",
    "speed_out_of_range",
    "no_speed",
    "clipped",
    "silent",
    "dropout",
)
ACCEPTED, AMBIGUOUS, UNFAMILIAR, OUT_OF_RANGE, NO_SPEED, CLIPPED, SILENT, DROPOUT = range(8)
USABLE = ACCEPTED  # a frame without a fault

# A dead input is constant, or flickers by the one step of 16-bit dither.
SILENT_SWING = 2.5 / 32768
# Full scale is a narrow band, because float recordings in pascals pass through 1.0 unharmed.
FULL_SCALE_LOW, FULL_SCALE_HIGH = 32766.5 / 32768, 32769.5 / 32768
CLIPPED_SHARE = 0.001
