"""A whole study: its photographs by patient, eye and visit, what to check, and its report."""
