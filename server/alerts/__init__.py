"""Pushes: `transitions`, `pacing` and `outbox` decide when, with time passed in; `delivery` sends."""
