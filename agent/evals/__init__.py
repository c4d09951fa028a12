"""Benchmarks: datasets, grading, statistics and reports."""
