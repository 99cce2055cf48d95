"""Segment, correct and export retinal arteries and veins. `__init__.pyi` lists the public API."""

import lazy_loader

# Lazy, so that napari can list the plugin without importing torch.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
