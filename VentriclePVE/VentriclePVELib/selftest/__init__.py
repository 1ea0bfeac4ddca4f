"""What a clinician does with the panel, with the values that it must show."""

from VentriclePVELib.selftest import correcting, keeping, measuring

SCENARIOS = (*measuring.SCENARIOS, *correcting.SCENARIOS, *keeping.SCENARIOS)
