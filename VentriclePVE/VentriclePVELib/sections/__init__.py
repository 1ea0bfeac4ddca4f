"""The panel's sections, each of which connects its controls once and redraws them in `refresh`, and their helpers."""
