"""The napari side. State lives in `Workspace` and `Document`; widgets only show and call them."""
