"""The list of doubtful places, and walking through it."""
