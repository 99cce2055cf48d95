"""Fine-tuning, and the list of models."""
