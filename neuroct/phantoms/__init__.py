"""Synthetic scans with known truth: for the demo, the bundled training set and the tests."""
