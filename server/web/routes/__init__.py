"""Each module here has a `routes`, and is served behind the guard by that fact alone."""
