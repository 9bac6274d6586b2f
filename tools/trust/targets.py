"""Keeping count of the targets that a run missed."""

from dataclasses import dataclass, field


@dataclass
class Targets:
    missed: list[str] = field(default_factory=list)

    def at_least(self, name: str, value: float, target: float) -> None:
        if not value >= target:
            self.missed.append(f"{name}: {value:.3g} is under {target:g}")

    def at_most(self, name: str, value: float, target: float) -> None:
        if not value <= target:
            self.missed.append(f"{name}: {value:.3g} is over {target:g}")
