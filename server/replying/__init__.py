"""Check, send, confirm."""
