"""Opening a device so that one of its inputs arrives with no other mixed in."""

from lvqstream.errors import LvqstreamError
from lvqstream.live.capture.portaudio import Device, PortAudio
from lvqstream.live.capture.server import Route, route_of
from lvqstream.text import quoted

BUFFER_S = 120  # of audio that is kept while the reader is held up

_SURROUND = 8  # channels: front, rear and side pairs, centre and bass


class OpenInput:
    """Makes `portaudio` send input `channel`, at the first of `rates` that the device takes."""

    sample_rate: int
    _opened: tuple[int, int]  # the stream's channel that is read, and how many it has

    def __init__(
        self, portaudio: PortAudio, device: Device, channel: int, rates: list[int]
    ) -> None:
        self._portaudio, self._device, self._rates = portaudio, device, rates
        self.name = f"the audio input {quoted(device.name)}"
        route = self._open_alone(channel)
        self.source = route.source if route else None  # the server's number for the device

    def _open_alone(self, channel: int) -> Route | None:
        most = self._device.channels
        self._require(channel, most)
        # Asked for fewer channels than a device has, a sound system may mix them. A card does not.
        few = self._device.is_card or self._device.may_be_server
        self._open(channel, max(channel, min(2, most)) if few else most)
        route = route_of(self._portaudio.pid)
        if route is not None:
            return self._open_by_position(channel, route)
        if self._device.may_be_server:
            if channel > 2:
                raise self._mixed(
                    channel, "the order of its inputs is unknown unless `pactl` reaches a server"
                )
            self._open(channel, _SURROUND)  # leaves nothing over to be mixed into the first two
        return None

    def _open_by_position(self, channel: int, first: Route) -> Route:
        """Widen the stream until the server says that it has a place for every input."""
        inputs, most = len(first.inputs), self._device.channels
        self._require(channel, inputs)
        route: Route | None = first
        # Through ALSA, a stream's aux positions come after the surround ones.
        for channels in (self._opened[1], inputs, _SURROUND, _SURROUND + inputs, most):
            if channels != self._opened[1] and channels <= most:
                route = self._reroute(1, channels)
            if route is None or route.inputs != first.inputs:
                break
            place = route.stream_channel(channel)
            if place and len(route.stream) == self._opened[1]:
                if self._opened[0] == place or self._reroute(place, len(route.stream)) == route:
                    return route
                break
        reason = (
            f"the sound server mixes or drops inputs that are mapped as {','.join(first.inputs)}"
        )
        raise self._mixed(channel, reason, first.hardware)

    def _reroute(self, channel: int, channels: int) -> Route | None:
        self._open(channel, channels)
        return route_of(self._portaudio.pid)

    def _require(self, channel: int, most: int) -> None:
        if not 1 <= channel <= most:
            choice = "only channel 1" if most == 1 else f"channels 1 to {most}"
            raise LvqstreamError(f"{self.name} has no channel {channel}; it has {choice}")

    def _mixed(self, channel: int, reason: str, hardware: str = "") -> LvqstreamError:
        cards = [each for each in self._portaudio.devices if each.is_card]
        names = [hardware] if hardware else [c.name for c in cards if c.channels >= channel]
        card = " or ".join(map(quoted, names)) or 'with "(hw:" in its name'
        return LvqstreamError(
            f"{self.name} cannot give channel {channel} alone: {reason}; use the card itself, "
            f"--device {card}. If `lvqstream devices` lacks it, the server is holding it: "
            "close what records from it, or switch it off in the sound settings"
        )

    def _open(self, channel: int, channels: int) -> None:
        answer = self._portaudio.ask(
            device=self._device.number,
            channel=channel,
            channels=channels,
            rates=self._rates,
            buffer_s=BUFFER_S,
        )
        if "refusal" in answer:
            advice = "check that it is plugged in and not in use"
            if len(self._rates) == 1:
                advice = "leave out --sample-rate"
            raise LvqstreamError(
                f"cannot open {self.name} ({answer['refusal']}); {advice}, "
                "or choose another from `lvqstream devices`"
            )
        self.sample_rate, self._opened = int(answer["sample_rate"]), (channel, channels)
