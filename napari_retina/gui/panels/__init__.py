"""The dock widget and its tabs. They hold no state of their own."""
