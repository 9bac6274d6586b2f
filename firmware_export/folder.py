"""Writing an export without touching anything that someone else wrote or changed."""

import os
import zlib
from pathlib import Path

from firmware_export import c_text
from firmware_export.layout.image import Image
from firmware_export.render import model_files, runtime_files
from lvqstream.errors import LvqstreamError
from lvqstream.model import Model
from lvqstream.output import atomic_path


def export(
    model: Model, folder: str | os.PathLike[str], name: str = "classifier", fixed: bool = False
) -> list[Path]:
    """Write the model as C into `folder`, and return the files.

    The first three are the model's header, an example and an integration note; the runtime follows.
    `name` may be any text, and is made into the prefix of the model's identifiers and files.
    """
    folder = Path(folder)
    texts = model_files(Image(model, fixed=fixed), c_text.prefix(name)) | runtime_files(fixed=fixed)
    if os.path.lexists(folder) and not folder.is_dir():
        raise LvqstreamError(f"{folder}: is a file; name a folder to export into")
    paths = [folder / file for file in texts]
    for path in paths:
        if os.path.lexists(path) and not is_untouched(path):
            raise LvqstreamError(
                f"{path}: export did not write this file, or it has been edited since; nothing "
                "was written. Move it away, or export into another folder"
            )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LvqstreamError(f"{folder}: cannot make the folder: {error.strerror}") from error
    for path, text in zip(paths, texts.values(), strict=True):
        content = _stamp(path, text.encode()) + text.encode()
        if not path.exists() or path.read_bytes() != content:  # spare the user's build a rebuild
            with atomic_path(path) as scratch:
                scratch.write_bytes(content)
    return paths


def _stamp(path: Path, body: bytes) -> bytes:
    """A first line by which a later export knows the file, and that nobody has edited it."""
    crc = zlib.crc32(path.name.encode() + body)
    text = f"Written by lvqstream export, which replaces it only while it is unedited ({crc:08x})."
    return (f"<!-- {text} -->\n" if path.suffix == ".md" else f"/* {text} */\n").encode()


def is_untouched(path: Path) -> bool:
    """Whether export wrote this file, and it is still as written."""
    if not path.is_file():
        return False
    # Version control may have changed the line endings.
    first, newline, body = path.read_bytes().replace(b"\r\n", b"\n").partition(b"\n")
    return first + newline == _stamp(path, body)
