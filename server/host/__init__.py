"""The box that vigilō runs on: its service manager, its Tailscale, and their health."""
