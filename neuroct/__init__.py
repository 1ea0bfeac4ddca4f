"""Aneurysm and ventricle measurements in head CT. Research software, not a medical device."""

__version__ = "0.3.0"
