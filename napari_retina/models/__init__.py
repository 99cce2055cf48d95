"""Networks, the model file and prediction.

`card`, `catalog` and the table in `networks` do not import torch, which takes seconds.
"""
