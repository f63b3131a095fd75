"""Small networks: trained in float32, run in 16-bit integers, by the same kernels."""
