"""Measurements, run by hand with `scripts/benchmark`. They share the harness of the tests."""
