"""What a clinician does with the panel, with the values that it must show."""

from AneurysmSegmentationLib.selftest import correcting, keeping, measuring, studying, teaching

SCENARIOS = (*measuring.SCENARIOS, *correcting.SCENARIOS, *teaching.SCENARIOS, *studying.SCENARIOS, *keeping.SCENARIOS)
