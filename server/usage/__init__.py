"""Tokens, cost and quota windows, each with where it came from. The status line hook loads this: keep it empty."""
