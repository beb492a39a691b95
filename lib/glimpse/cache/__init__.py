"""Compute once: anything slow is kept under a hash of its code and its inputs."""

NOT_HASHED = {"hashed": False}  # the metadata of a dataclass's field that changes no result
