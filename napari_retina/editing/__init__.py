"""Corrections by the click. Each gesture is a pure function from a `Scene` to an `Edit`.

Points are (row, col) in the photograph's pixels. A gesture that finds nothing to do returns an
empty edit.
"""
