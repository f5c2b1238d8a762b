"""A scripted agent, shared by `vigilo demo`, the tests and the benchmarks."""
