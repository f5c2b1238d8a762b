"""Pure functions from a capture to what it means."""
