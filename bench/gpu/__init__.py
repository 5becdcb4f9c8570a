"""Benchmarks that need a GPU, and PyTorch built for it."""
