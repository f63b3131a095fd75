"""Small networks: trained in floats, run in bytes, by the same kernels."""
