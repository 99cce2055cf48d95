"""Decisions on disk, the cache of results, autosave, import and export."""
