"""The Aneurysm Segmentation module: `logic` is its scripting interface, and `widget` its panel."""
