"""Channels of an audio input, as consecutive blocks with their times of capture."""

import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing

import numpy as np

from lvqstream.channel_choice import Channel, ChannelChoice
from lvqstream.errors import LvqstreamError
from lvqstream.live.capture.clock import Block, CaptureClock, hold_back
from lvqstream.live.capture.portaudio import PortAudio, choose_device
from lvqstream.live.capture.server import Route, RouteWatch, route_of
from lvqstream.text import quoted

TIMEOUT_S = 3.0  # without a block, after which the device counts as gone

_USUAL_RATES = (48000, 44100, 96000, 192000, 32000, 24000, 22050, 16000, 8000)
_BUFFER_S = 120  # of audio that is kept while the reader is held up
_SURROUND = 8  # channels: front, rear and side pairs, centre and bass
_UNCERTAINTY_S = 0.15  # of the moment at which the server moves a stream


class Microphone:
    """An open input. It runs at `sample_rate`, or else at the first rate that the device takes."""

    sample_rate: int
    channels: list[Channel]
    _places: list[int]  # the stream's channels that are read
    _width: int  # how many it has
    can_wait = False  # for whoever reads the decisions

    def __init__(
        self,
        choice: ChannelChoice,
        device: int | str | None = None,
        sample_rate: int | None = None,
        preferred_rate: int = 48000,
    ) -> None:
        with ExitStack() as cleanup:
            self._portaudio = cleanup.enter_context(closing(PortAudio()))
            self._device, self._choice = choose_device(self._portaudio.devices, device), choice
            self.name = self._device.name
            self._title = f"the audio input {quoted(self.name)}"
            # A sound system offers low rates by resampling crudely, so ask for what hardware has.
            first = preferred_rate if preferred_rate >= 44100 else 48000
            rates = dict.fromkeys([first, self._device.sample_rate, *_USUAL_RATES])
            self._rates = [sample_rate] if sample_rate else list(rates)
            self._watch = None
            if (route := self._open_unmixed()) is not None:
                self._watch = RouteWatch(self._portaudio.pid, route.source)
                cleanup.callback(self._watch.close)
            self._cleanup = cleanup.pop_all()
        self._stop_clock_s = math.inf

    def blocks(self) -> Iterator[Block]:
        """The audio up to the moment of `stop`. Raises if the device goes before that."""
        clock = CaptureClock(self.sample_rate)
        while True:
            try:
                content, clock_s, after_loss = self._portaudio.receive(TIMEOUT_S)
            except (EOFError, TimeoutError) as error:
                if self._stop_clock_s < math.inf:
                    return
                raise self._gone(error) from None
            samples = np.frombuffer(content, np.float32).reshape(len(self.channels), -1).T
            for block in clock.push(samples, clock_s, after_loss=after_loss):
                hold_back(block)
                if self._watch and self._watch.moved_before(block.end_clock_s + _UNCERTAINTY_S):
                    raise LvqstreamError(
                        f"the sound server moved {self._title} to another device, as it does when "
                        "one is unplugged; check the microphone and start again"
                    )
                yield block
                if block.end_clock_s >= self._stop_clock_s:
                    return

    def _gone(self, error: Exception) -> LvqstreamError:
        if isinstance(error, EOFError):
            return LvqstreamError(f"{self._title} has gone; plug it in and start again")
        return LvqstreamError(
            f"{self._title} gave no audio for {TIMEOUT_S:g} s; it is unplugged or the sound server "
            "is frozen; check both and start again"
        )

    def stop(self) -> None:
        """Make `blocks` end. Safe in any thread, and in a signal handler."""
        self._stop_clock_s = min(self._stop_clock_s, time.monotonic())

    def close(self) -> None:
        self._cleanup.close()

    def _open_unmixed(self) -> Route | None:
        """Have each chosen input sent with no other mixed in. None if no server is between."""
        device, most = self._device, self._device.channels
        # Only the server knows how many inputs "all" are.
        numbers = [1] if self._choice.every and device.may_be_server else self._choose(most)
        # Asked for fewer channels than a device has, a sound system may mix them. A card does not.
        few = device.is_card or device.may_be_server
        self._open(numbers, max(*numbers, min(2, most)) if few else most)
        route = route_of(self._portaudio.pid)
        if route is not None:
            return self._open_by_position(route)
        if device.may_be_server:
            if self._choice.is_several or max(numbers) > 2:
                raise self._mixed(
                    "the order of its inputs is unknown unless `pactl` reaches a server"
                )
            self._open(numbers, _SURROUND)  # leaves nothing over to be mixed into the first two
        return None

    def _open_by_position(self, first: Route) -> Route:
        """Widen the stream until the server says that it has a place for every input."""
        inputs, most = len(first.inputs), self._device.channels
        numbers = self._choose(inputs)
        route: Route | None = first
        # Through ALSA, a stream's aux positions come after the surround ones.
        for width in (self._width, inputs, _SURROUND, _SURROUND + inputs, most):
            if width != self._width and width <= most:
                route = self._reroute([1], width)
            if route is None or route.inputs != first.inputs:
                break
            places = [place for number in numbers if (place := route.stream_channel(number))]
            if len(places) == len(numbers) and len(route.stream) == self._width:
                if places == self._places or self._reroute(places, self._width) == route:
                    return route
                break
        reason = (
            f"the sound server mixes or drops inputs that are mapped as {','.join(first.inputs)}"
        )
        raise self._mixed(reason, first.hardware)

    def _reroute(self, places: list[int], width: int) -> Route | None:
        self._open(places, width)
        return route_of(self._portaudio.pid)

    def _choose(self, inputs: int) -> list[int]:
        self.channels = self._choice.among(inputs, self._title) or [self._choice.named(1)]
        return [channel.number for channel in self.channels]

    def _mixed(self, reason: str, hardware: str = "") -> LvqstreamError:
        choice = self._choice
        highest = max(*choice.numbers, choice.tacho or 1, 2 if choice.every else 1)
        cards = [each for each in self._portaudio.devices if each.is_card]
        names = [hardware] if hardware else [c.name for c in cards if c.channels >= highest]
        card = " or ".join(map(quoted, names)) or 'with "(hw:" in its name'
        wanted = "each channel" if choice.is_several else f"channel {highest}"
        return LvqstreamError(
            f"{self._title} cannot give {wanted} alone: {reason}; use the card itself, "
            f"--device {card}. If `lvqstream devices` lacks it, the server is holding it: "
            "close what records from it, or switch it off in the sound settings"
        )

    def _open(self, places: list[int], width: int) -> None:
        answer = self._portaudio.ask(
            device=self._device.number,
            places=places,
            channels=width,
            rates=self._rates,
            buffer_s=_BUFFER_S,
        )
        if "refusal" in answer:
            advice = "check that it is plugged in and not in use"
            if len(self._rates) == 1:
                advice = "leave out --sample-rate"
            raise LvqstreamError(
                f"cannot open {self._title} ({answer['refusal']}); {advice}, "
                "or choose another from `lvqstream devices`"
            )
        self.sample_rate, self._places, self._width = int(answer["sample_rate"]), places, width
