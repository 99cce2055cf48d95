"""What the user is asked when saving fails, or when stored work is damaged or in conflict."""
