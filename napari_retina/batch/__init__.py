"""Doing one thing to each of many photographs, with progress and named failures."""
