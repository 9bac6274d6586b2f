"""A .bin file, run by firmware that was built from another model's export."""

import re
from pathlib import Path
from typing import NamedTuple

from firmware_export.layout.image import MAGIC, Image, takes_reference
from firmware_export.verify.exported import Exported, headers, list_exports, only_one
from firmware_export.verify.probe import Probe
from firmware_export.verify.toolchain import SLOT_BYTES
from lvqstream.errors import LvqstreamError
from lvqstream.model import Model

_AGAIN = "export the model again"
_REFUSALS = {
    "other_version": "it is from another version of lvqstream; export both with the same",
    "truncated": f"it is cut short; {_AGAIN}",
    "bad_checksum": f"it is damaged; {_AGAIN}",
    "bad_sizes": f"its tables do not have the sizes that it states; {_AGAIN}",
    "out_of_bounds": f"some audio could make it overflow; {_AGAIN}",
    "bad_answer": "it fails the self-test; export both with the same lvqstream",
}


class Update(NamedTuple):
    path: Path
    content: bytes
    fixed: bool

    @classmethod
    def read(cls, path: Path) -> "Update":
        try:
            with path.open("rb") as file:
                content = file.read(SLOT_BYTES + 1)
        except OSError as error:
            raise LvqstreamError(f"{path}: cannot read it: {error.strerror}") from error
        if not content.startswith(tuple(MAGIC.values())):
            raise LvqstreamError(f"{path}: is no model as data; name the .bin that export wrote")
        if len(content) > SLOT_BYTES:
            raise LvqstreamError(f"{path}: verify loads at most {SLOT_BYTES:,} bytes")
        return cls(path, content, content.startswith(MAGIC[True]))

    def image(self, model: Model) -> Image:
        """As this file should be, with the rules for a reference if it has them."""
        reference = takes_reference(self.content)
        return Image(model, fixed=self.fixed, reference=reference)

    def firmware_in(self, folder: Path, name: str | None, model: Model) -> Exported:
        """The export that is to load this file, which should be of `model`."""
        found = list_exports(folder, name)
        fitting = [each for each in found if each.fixed == self.fixed]
        if not fitting:
            raise LvqstreamError(
                f"{self.path}: is in another arithmetic than {headers(found)}; export it "
                f"{'without' if self.fixed else 'with'} --fixed"
            )
        exported, image = only_one(fitting), Image(model, fixed=self.fixed)
        key = re.search(
            r"(\d+)u,\s+/\* interface_key", exported.header.read_text("ascii", "replace")
        )
        if key and int(key[1]) != image.counts["interface_key"]:
            raise LvqstreamError(
                f"{exported.header} cannot load this model, which takes a new build: they differ "
                f"in one of {', '.join(image.interface)}"
            )
        return exported

    def load(self, probe: Probe, exported: Exported, model: Model) -> None:
        result, image = probe.load(self.content), self.image(model)
        if result == "too_large":
            prefix, features = f"-D{exported.name.upper()}", model.n_gated
            raise LvqstreamError(
                f"{self.path}: the firmware refuses it ({result}): it needs a build with "
                f"{prefix}_ROOM_WORDS={image.memory.words}u"
                + f" and {prefix}_REFERENCE_FEATURES={features}u"
                * exported.reference
            )
        if result in _REFUSALS:
            raise LvqstreamError(
                f"{self.path}: the firmware refuses it ({result}): {_REFUSALS[result]}"
            )
        if result != "loaded" or not image.matches(self.content):
            raise LvqstreamError(
                f"{self.path}: came from another model than the one given, or from another "
                "version of lvqstream; give the model that it was exported from"
            )
