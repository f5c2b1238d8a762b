"""Real tmux servers and real vigilō processes, for the tests and the benchmarks."""
