"""The app in Chromium, against the real server and tmux."""
