"""Correcting labels: the click tools, the brush, and the Label tab."""
