"""The Qt parts that both modules' widgets share. They need the Slicer application."""
