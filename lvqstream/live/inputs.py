"""Where a drive's sound and speed come from, and which bus it sends to."""

import os
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from lvqstream.builtin import make_builtin
from lvqstream.channel_choice import ChannelChoice, ChannelSpec, NamesSpec
from lvqstream.errors import LvqstreamError, require
from lvqstream.live.can.speed import CanSpeed
from lvqstream.live.capture.microphone import Microphone
from lvqstream.live.capture.pipe import PipeReplay
from lvqstream.live.capture.replay import FileReplay, Replay
from lvqstream.live.feeds.feed import ConstantSpeed, SpeedFeed
from lvqstream.live.feeds.lines import LineSpeed
from lvqstream.live.feeds.logged import LoggedSpeed
from lvqstream.live.feeds.tacho import TachoSpeed
from lvqstream.sources.speed import NotANumber, parse_speed, speed_or_log
from lvqstream.sources.speedlog.can.signal import SpeedSignal
from lvqstream.sources.speedlog.readings import SpeedOptions
from lvqstream.sources.tacho import Tacho, check_rotation
from lvqstream.sources.units import canonical_unit
from lvqstream.stream.can_frame import IdSpec, identifiers

_ONE_WAY = (
    "give the speed in one way: --speed NUMBER, --speed - for lines on standard input, "
    "--speed tacho:CHANNEL with --pulses, or --can INTERFACE:CHANNEL with --dbc and --signal; "
    "listen --input also takes --speed LOG"
)

_GOES_WITH = {  # `record` has only the first partner
    "dbc": ["can", "can-out", "input"],
    "signal": ["can", "input"],
    "bitrate": ["can", "can-out"],
    "can-id": ["can-out"],
    "real-time": ["input"],
    **{log: ["input"] for log in ("speed-offset", "speed-column", "time-column", "time-unit")},
    "encoding": ["input"],
}


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """The keywords of `listen` and `record`, which are also their commands' options."""

    speed: float | str | os.PathLike[str] | SpeedFeed | None = None  # also "-", or "tacho:2"
    pulses: int | None = None  # a tacho's, per revolution
    circumference_m: float | None = None
    can: str | None = None  # INTERFACE:CHANNEL
    dbc: str | os.PathLike[str] | None = None
    signal: str | None = None
    bitrate: int | None = None
    log_unit: str | None = None  # of a bare number, the lines or the signal
    device: int | str | None = None
    channel: ChannelSpec = None  # the first
    channel_names: NamesSpec = None
    sample_rate: int | None = None
    seconds: float | None = None
    input: str | os.PathLike[str] | None = None  # in place of a device; "-" for standard input
    real_time: bool = False
    speed_offset: float | Literal["auto"] | None = None  # this and the next four are a log's
    speed_column: str | None = None
    time_column: str | None = None
    time_unit: str | None = None
    encoding: str | None = None
    can_out: str | None = None  # INTERFACE:CHANNEL
    can_id: IdSpec = None

    def __post_init__(self) -> None:
        make_builtin(self)
        require(self.speed is None or self.can is None, _ONE_WAY)
        if self.can is not None and self.dbc is None:
            raise LvqstreamError("--can needs --dbc FILE, which says where the speed is")
        for option, partners in _GOES_WITH.items():
            usable = not self._has(option) or any(map(self._has, partners))
            require(usable, f"--{option} goes with --" + " or listen's --".join(partners))
        identifiers(self.can_id, run=1)  # the channels are not counted yet
        if self.input is not None and (self._has("device") or self._has("sample-rate")):
            raise LvqstreamError("--device and --sample-rate are a microphone's, not for --input")
        if self.input == self.speed == "-":
            raise LvqstreamError("standard input can carry either --input or --speed, not both")
        check_rotation(self.pulses, self.circumference_m)
        if (self.pulses is None) != (self._tacho is None):
            raise LvqstreamError(
                "--speed tacho:CHANNEL and --pulses N, per revolution, go together"
            )
        if self.seconds is not None and not 0 < self.seconds < 1e9:
            raise LvqstreamError("--seconds must be a positive number")
        if len(self.choice.names) > 1 and self.channel is None:
            raise LvqstreamError("--channel-names names several channels; add --channel all")

    def _has(self, option: str) -> bool:
        value = getattr(self, option.replace("-", "_"))
        return value is not None and value is not False

    @property
    def _tacho(self) -> Tacho | None:
        return Tacho.parse(self.speed)

    @property
    def choice(self) -> ChannelChoice:
        choice = ChannelChoice.parse(self.channel, self.channel_names)
        if self._tacho is None:
            return choice
        choice = replace(choice, tacho=self._tacho.channel)
        return replace(choice, numbers=choice.first(1)) if self.channel is None else choice

    @property
    def has_speed(self) -> bool:
        return self.speed is not None or self.can is not None

    def require_speed(self) -> None:
        """Only a model that was trained without speeds can do without."""
        require(self.has_speed, _ONE_WAY)

    def speed_options(self, unit: str) -> SpeedOptions:
        return SpeedOptions(
            canonical_unit(unit),
            column=self.speed_column,
            log_unit=self.log_unit,
            time_column=self.time_column,
            time_unit=self.time_unit,
            dbc=Path(self.dbc) if self.dbc else None,
            signal=self.signal,
            encoding=self.encoding,
            pulses=self.pulses,
            circumference_m=self.circumference_m,
        )

    def open(
        self, cleanup: ExitStack, unit: str, preferred_rate: int
    ) -> tuple[Microphone | Replay, SpeedFeed]:
        """The feed opens first, so that the first sample already has a speed."""
        speed = self._speed(unit)
        if isinstance(speed, SpeedFeed):
            cleanup.callback(speed.close)
        source = self._source(preferred_rate)
        cleanup.callback(source.close)

        if isinstance(speed, Tacho):
            scale = speed.scale(unit, self.pulses, self.circumference_m)
            speed = TachoSpeed(speed.channel, source.sample_rate, *scale)
        elif isinstance(speed, Path):
            assert isinstance(source, Replay)
            speed = LoggedSpeed(speed, source.audio, self.speed_offset, self.speed_options(unit))
        if isinstance(source, Replay):
            speed.notes.extend(source.notes)
            source.notes = speed.notes  # the drive's, which take its later ones too
        return source, speed

    def _source(self, preferred_rate: int) -> Microphone | Replay:
        if self.input is None:
            return Microphone(self.choice, self.device, self.sample_rate, preferred_rate)
        # Unlike a device's, a file's first channel is no default.
        choice = self.choice if self.channel is not None else replace(self.choice, numbers=())
        live = bool(self.can) or self.speed == "-" or isinstance(self.speed, SpeedFeed)
        path = None if self.input == "-" else Path(self.input)
        if path is None or path.is_fifo():
            return PipeReplay(path, choice, real_time=self.real_time, live_speed=live)
        return FileReplay(path, choice, paced=self.real_time or live)

    def _speed(self, unit: str) -> SpeedFeed | Tacho | Path:
        """A feed, or what becomes one once the audio is open."""
        if self.can is not None and self.dbc is not None:
            signal = SpeedSignal(Path(self.dbc), self.signal, unit, self.log_unit)
            return CanSpeed(self.can, signal, self.bitrate)
        if self.speed is None or isinstance(self.speed, SpeedFeed):
            return self.speed or SpeedFeed()
        if self.speed == "-":
            return LineSpeed(unit, self.log_unit)
        if tacho := self._tacho:
            tacho.scale(unit, self.pulses, self.circumference_m)  # refuses before a device opens
            return tacho
        text = f"{self.speed:.17e}" if isinstance(self.speed, int | float) else str(self.speed)
        try:
            read = parse_speed if self.input is None else speed_or_log
            speed = read(text, unit, self.log_unit)
        except NotANumber as error:
            raise LvqstreamError(
                f"--speed: {error}; give a number, tacho:CHANNEL, or - for lines on standard input"
            ) from error
        return speed if isinstance(speed, Path | Tacho) else ConstantSpeed(speed)
