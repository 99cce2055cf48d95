"""From a photograph, a person's decisions and the settings to results. No Qt, and no files."""
