"""Comparing an exported folder with the Python inference path."""

from firmware_export.verify.pcm import InputSignal
from firmware_export.verify.report import Report
from firmware_export.verify.run import verify

__all__ = ["InputSignal", "Report", "verify"]
