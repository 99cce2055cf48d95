"""Label arrays: their classes, their graph and their scores against a reference."""
