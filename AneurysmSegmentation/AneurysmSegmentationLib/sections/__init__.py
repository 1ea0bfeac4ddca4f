"""The panel's sections. Each connects its controls once, and `refresh` draws it from a `State`."""
