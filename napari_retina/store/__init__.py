"""Keeping users' work on disk. docs/formats.md describes the files."""
