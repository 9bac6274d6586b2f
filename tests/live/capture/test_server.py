"""Reading PipeWire's answers. The listings are shortened from those of version 0.3.65."""

from types import SimpleNamespace

import pytest

from lvqstream.live.capture.server import route_of
from tests.live.rig import STEREO

CLIENTS = """Client #59
\t\tapplication.process.id = "72"

Client #595
\t\tapplication.process.id = "7254"
"""
STREAM = """Source Output #596
\tDriver: PipeWire
\tClient: 595
\tSource: {}
\tChannel Map: {}
"""
SOURCE = """Source #381
\tDriver: PipeWire
\tChannel Map: {}
"""
QUAD, AUX = f"{STEREO},rear-left,rear-right", "aux0,aux1,aux2,aux3"


@pytest.mark.parametrize(
    ("inputs", "stream", "places"),
    [
        (QUAD, QUAD, [1, 2, 3, 4]),
        (QUAD, STEREO, [None] * 4),  # the rear pair is mixed in
        (AUX, STEREO, [1, 2, None, None]),
        (AUX, f"{QUAD},front-center,lfe,side-left,side-right,{AUX}", [None] * 4),  # all silent
    ],
)
def test_a_stream_is_found_by_its_client_once_it_is_linked(monkeypatch, inputs, stream, places):
    numbers = iter([4294967295] * 2)

    def pactl(command, **_):
        listing = {"clients": CLIENTS, "sources": SOURCE.format(inputs)}.get(command[-1])
        listing = listing or STREAM.format(next(numbers, 381), stream)
        return SimpleNamespace(stdout=listing.encode())

    monkeypatch.setattr("subprocess.run", pactl)
    route = route_of(7254)
    assert [route.stream_channel(channel) for channel in (1, 2, 3, 4)] == places
    assert route_of(72) is None
