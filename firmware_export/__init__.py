"""C for a microcontroller from a trained model."""

from firmware_export.folder import export

__all__ = ["export"]
