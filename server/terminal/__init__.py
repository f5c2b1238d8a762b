"""The real terminal: a tmux client on a pty, joined to a WebSocket."""
