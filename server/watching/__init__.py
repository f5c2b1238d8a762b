"""The parts of the watcher: what it remembers of a pane, and how it follows one tmux server."""
