"""Compute once: anything slow is kept under a hash of its code and its inputs."""
