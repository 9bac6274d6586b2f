"""What `verify` found."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from firmware_export.verify.comparison.compare import Comparison
from firmware_export.verify.footprint import Footprint
from firmware_export.verify.toolchain import Target


class ReferenceReport(NamedTuple):
    """Of the C's reference."""

    result: str  # "taken", or why not
    windows: int
    difference: str  # from Python's, in words; empty if there is none beyond rounding
    comparison: Comparison | None = None  # of the decisions with it, if both sides took it

    @property
    def failure(self) -> str:
        if self.comparison and self.comparison.failure:
            return f"with a reference, {self.comparison.failure}"
        return self.difference and f"the reference differs: {self.difference}"

    def as_dict(self) -> dict[str, Any]:
        return {
            "result": self.result,
            "windows": self.windows,
            "agreement": self.comparison and self.comparison.agreement,
            "mismatches": self.comparison and self.comparison.mismatching,
        }


@dataclass(frozen=True)
class Report:
    name: str
    fixed: bool
    target: Target
    seconds: float
    self_test: str
    comparison: Comparison
    statuses: dict[str, int]  # how many windows Python gave each
    footprint: Footprint | None  # not on the host
    reference: ReferenceReport | None = None  # if the export takes one

    @property
    def failures(self) -> list[str]:
        """Why the export is not shown to match Python. Empty if it is."""
        self_test = f"the self-test fails ({self.self_test})" * (self.self_test != "passed")
        reference = self.reference.failure if self.reference else ""
        if failures := [each for each in (self_test, self.comparison.failure, reference) if each]:
            return [*failures, "the folder was edited or miscompiled: export into a new one"]
        return [] if self.comparison.tested else [f"nothing was verified: {self._why_nothing()}"]

    def _why_nothing(self) -> str:
        if not self.statuses:
            return "the audio is shorter than half a window; give a longer recording"
        if self.statuses.keys() & {"accepted", "ambiguous", "unfamiliar"}:
            return "some bands of this audio hold only rounding noise; give a real recording"
        return (
            f"no window reached the classifier's decision (all are {' or '.join(self.statuses)}); "
            "give clean audio, at a speed within the model's range"
        )

    def as_dict(self) -> dict[str, Any]:
        costs = self.footprint._asdict() if self.footprint else dict.fromkeys(Footprint._fields)
        return {
            "passed": not self.failures,
            "name": self.name,
            "fixed": self.fixed,
            "target": self.target,
            "seconds": self.seconds,
            "windows": self.comparison.windows,
            "statuses": self.statuses,
            "agreement": self.comparison.agreement,
            "mismatches": self.comparison.mismatching,
            "self_test": self.self_test,
            "reference": self.reference and self.reference.as_dict(),
            **costs,
            "failures": self.failures,
        }
