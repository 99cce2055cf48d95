"""Finding the places where the labels are likely to be wrong, and ranking them for a grader."""
