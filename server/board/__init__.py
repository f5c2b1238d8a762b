"""The task board. It builds on the watcher, and nothing else depends on it."""
