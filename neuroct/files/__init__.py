"""Reading scans, meshes and points; writing result folders."""

from neuroct.files.scans import ScanFile, read_labels, read_scan

__all__ = ["ScanFile", "read_labels", "read_scan"]
