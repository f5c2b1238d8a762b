"""Watch the coding agents in your tmux from a phone, and answer them with one tap."""
