"""Working through a project's photographs."""
