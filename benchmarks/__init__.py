"""Measurements of udlite. Run each as `python -m benchmarks.NAME --help`."""
