"""What every feature builds on: the photograph on show, its layers, settings, tasks and input."""
