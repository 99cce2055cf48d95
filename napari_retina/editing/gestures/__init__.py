"""One file for each gesture, which is a pure function from a `Scene` to an `Edit`.

A gesture that finds nothing to do returns an empty edit.
"""
