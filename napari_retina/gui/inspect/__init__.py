"""Enhanced views and other layers that help to judge a photograph."""
