"""Array functions on photographs. Shapes are (rows, cols[, channels])."""
