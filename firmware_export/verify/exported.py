"""A model's export as it lies on disk, and programs built around it."""

import re
import zlib
from pathlib import Path
from typing import NamedTuple

from firmware_export import c_text
from firmware_export.layout.image import Image
from firmware_export.render import SOURCES, fill
from firmware_export.verify.probe import CODES, NUMBERS, REPLY_WORDS, Command
from firmware_export.verify.toolchain import SLOT, SLOT_BYTES, Target, build
from lvqstream.errors import LvqstreamError, require
from lvqstream.model import Model

_DEFINES = re.compile(r"#define (\w+)_FIXED_POINT ([01])\s+#define \1_CHECKSUM 0x([0-9A-F]{8})")
_BEGIN = re.compile(r"^bool \w+_begin_reference\(\w+ \*state(?:, (\w+) \w+)?\);", re.MULTILINE)


class Exported(NamedTuple):
    folder: Path
    header: Path
    name: str
    fixed: bool
    checksum: int  # as its header states it
    reference: bool  # whether it takes one
    known: str  # the C type in which it is told a reference's state, if it is

    def is_of(self, model: Model) -> bool:
        try:
            image = Image(model, fixed=self.fixed, reference=self.reference)
        except LvqstreamError:  # this model has no such export
            return False
        if self.checksum == image.checksum:
            return True
        # The header's .bin shows whether it is only the known answers that differ.
        path = self.folder / f"{self.name}.bin"
        content = path.read_bytes() if path.is_file() else b""
        return zlib.crc32(content[:-4]) == self.checksum and image.matches(content)

    def build(
        self,
        template: str,
        scratch: Path,
        target: Target,
        cc: str | None,
        *,
        loadable: bool = False,
        saves: bool = False,
    ) -> Path:
        """Build the program "probe" or "footprint" in `scratch`.

        The second also holds the calls that save and restore if it `saves`, or takes a reference.
        """
        source, program = scratch / f"{template}.c", scratch / f"{template}.exe"
        sizes = {"reply_words": REPLY_WORDS, "slot": SLOT, "slot_bytes": SLOT_BYTES}
        values = {"loadable": loadable, "commands": Command, "codes": CODES, "numbers": NUMBERS}
        values |= {"saves": saves, "reference": self.reference, "known": self.known}
        text = fill(source.name, self.name, fixed=self.fixed, **sizes, **values)
        source.write_text(text, "ascii")
        build(["-I", self.header.parent.resolve(), source], program, target, cc)
        return program


def list_exports(folder: Path, name: str | None) -> list[Exported]:
    """The export called `name`, or else all in the folder. There is at least one."""
    if not folder.is_dir():
        raise LvqstreamError(f"{folder}: no such folder; name the one that export wrote")
    found = []
    for header in sorted([*folder.glob("*_model.h"), *folder.glob(f"{SOURCES}/*_model.h")]):
        text = header.read_text("ascii", "replace")
        defines, begin = _DEFINES.search(text), _BEGIN.search(text)
        if defines and header.name == f"{defines[1].lower()}_model.h":
            stated = defines[1].lower(), defines[2] == "1", int(defines[3], 16)
            known = begin[1] or "" if begin else ""
            found.append(Exported(folder, header, *stated, bool(begin), known))
    if name is not None:
        found = [each for each in found if each.name in (name, c_text.prefix(name))]
    if not found:
        wanted = "exported model" if name is None else f"{c_text.prefix(name)}_model.h"
        raise LvqstreamError(f"{folder}: holds no {wanted}; `lvqstream export` writes one")
    return found


def find_export(folder: Path, model: Model, name: str | None = None) -> Exported:
    """The export called `name`, or else the folder's one export of this model."""
    found = list_exports(folder, name)
    own = [each for each in found if each.is_of(model)]
    if not own:
        raise LvqstreamError(
            f"{folder}: {headers(found)} came from another model or another version of "
            "lvqstream (the checksum differs); export this model again, or name its .bin with --bin"
        )
    return only_one(own)


def only_one(exports: list[Exported]) -> Exported:
    first, *others = exports
    names = " or --name ".join(each.name for each in exports)
    require(not others, f"{first.folder}: holds several that fit; choose with --name {names}")
    return first


def headers(exports: list[Exported]) -> str:
    return " and ".join(each.header.name for each in exports)
