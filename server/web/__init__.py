"""Access, routes, the live feed and the terminal bridge."""
