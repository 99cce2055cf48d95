"""Networks, the model file and prediction. `card` and `catalog` work without importing torch."""
