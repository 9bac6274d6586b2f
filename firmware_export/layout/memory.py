"""The RAM that a model needs. runtime/lvq_memory.h places the same arrays."""

from collections.abc import Mapping

from lvqstream.kernels.decimate import MAX_DECIMATION, impulse_responses
from lvqstream.kernels.estimate import ANCHORS
from lvqstream.model.front_end import FRAMES
from lvqstream.status import STATUSES

STREAM_BYTES = 552  # sizeof(lvq_stream) on a 32-bit chip, at most
_CHUNK = 128  # LVQ_CHUNK
_MOST_BANDS, _MOST_TERMS = 64, 11  # that `train` chooses by itself


def room_words(head: Mapping[str, int]) -> int:
    """For a model with these fields of `lvq_model`."""
    hop, bands, terms, widest = head["fft_size"] // 2, head["bands"], head["terms"], head["widest"]
    has_value, has_spread = head["quantity"] > 0, head["spread_rows"] > 0
    lengths = {
        "frame": 2 * hop,
        "history": hop,
        "lines": _line_words(head["frame"], head["fft_size"]),
        "levels": bands,
        "means": bands * (1 + (has_spread or has_value)),
        "variances": 2 * bands * has_spread,
        "mean_phi": terms * (1 + has_value),
        "recent": bands * head["remembers"],
        "projection": ANCHORS * head["rows"] * has_value,
    }
    scratch = {
        "phi": max(terms, widest + 1),
        "psi": max(head["metric_terms"], widest),
        "weights": head["metric_terms"] * terms,
        "projection": head["rows"] * (not has_value),
    }
    words, spare = sum(lengths.values()), hop
    for length in scratch.values():
        if length <= spare:
            spare -= length
        else:
            words += length
    return words


def _line_words(frame: int, fft_size: int) -> int:
    chunk, responses = min(_CHUNK, frame // 2), impulse_responses(frame // fft_size)
    return sum(len(response) - 1 + (chunk >> k) for k, response in enumerate(responses))


def loadable_room_words(head: Mapping[str, int]) -> int:
    """For this model, and for whatever else `train` may choose when its options stay the same."""
    return same_bands_words(
        {**head, "bands": max(head["bands"], _MOST_BANDS), "fft_size": head["frame"]}
    )


def same_bands_words(head: Mapping[str, int]) -> int:
    """The same if `train` is also held to this model's number of bands and their upper edge."""
    has_value = head["quantity"] > 0
    rows = 2 if has_value else head["bands"]
    usual = {"terms": _MOST_TERMS, "remembers": 1, "rows": rows, "spread_rows": int(not has_value)}
    widest = {name: max(head[name], count) for name, count in usual.items()}
    sizes = [size for size in FRAMES if head["frame"] // MAX_DECIMATION <= size <= head["fft_size"]]
    return max(room_words({**head, **widest, "fft_size": size}) for size in sizes)


def class_arrays(head: Mapping[str, int]) -> list[tuple[str, str, int]]:
    """The type, name and length of the wide arrays, which only the classes decide."""
    classes = 0 if head["quantity"] else head["classes"]
    arrays = [
        ("lvq_wide", "distances", classes),
        ("lvq_sum", "distance_sums", 2 * classes),
        ("lvq_sum", "evidence", 2 * (classes or 1)),
    ]
    return [array for array in arrays if array[2]]


def evidence_bytes(head: Mapping[str, int], *, fixed: bool) -> int:
    """As lvq_saved.h writes them."""
    sums = 1 if head["quantity"] else head["classes"]
    return 8 + (len(STATUSES) - 1 + sums) * (8 if fixed else 4)


def state_bytes(head: Mapping[str, int], words: int, *, fixed: bool) -> int:
    sizes = {"lvq_wide": 8 if fixed else 4, "lvq_sum": 8}
    arrays = 4 * words + sum(sizes[c_type] * length for c_type, _, length in class_arrays(head))
    return STREAM_BYTES + arrays + arrays % 8  # padded to whole wide numbers
