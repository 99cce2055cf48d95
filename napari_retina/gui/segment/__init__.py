"""The Segment button, the choice of model, and the probability layers."""
