"""The Measure tab: figures, the disc and the fovea, pixel sizes and tables."""
