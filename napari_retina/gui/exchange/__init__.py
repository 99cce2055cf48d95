"""Importing, exporting, and comparing with a second reader."""
