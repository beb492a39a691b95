"""Where and how fast things run: devices, several processes, tuning and progress bars."""
