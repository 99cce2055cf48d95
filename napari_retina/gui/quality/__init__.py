"""The quality grade of the photograph on show, and overruling it."""
