"""Correcting labels with the mouse, and finding the places that need it.

`gestures/` holds the corrections, `tools.py` lists them for the GUI, and `review/` ranks the likely
mistakes. The other modules are what those share. Points are (row, column) in the photograph's
pixels, unless a function says that they are in the working frame.
"""
