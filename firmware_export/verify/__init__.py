"""Holding an exported folder against the Python inference path."""

from firmware_export.verify.pcm import Recording
from firmware_export.verify.report import Report
from firmware_export.verify.run import verify

__all__ = ["Recording", "Report", "verify"]
