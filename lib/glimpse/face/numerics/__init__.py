"""What the two super-resolution methods are built from."""
