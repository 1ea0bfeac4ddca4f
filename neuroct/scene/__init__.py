"""MRML nodes to neuroct's types and back. No Qt, so it runs on `slicer-core` as it does in the application.

Nodes are in RAS and may lie under transforms; what is read from them is in world LPS, and what is written to them
is taken to be in world LPS. Nodes are touched on the main thread only.
"""
