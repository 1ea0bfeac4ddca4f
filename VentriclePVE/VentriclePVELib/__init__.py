"""The Ventricle PVE module: `logic` is its scripting interface, and `widget` its panel."""
