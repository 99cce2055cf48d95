"""The one training loop. It runs as its own process and needs neither napari nor Qt."""
