"""Comparing models, on the photograph on show and on the done ones."""
