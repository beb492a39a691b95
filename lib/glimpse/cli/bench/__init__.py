"""`glimpse bench`: each of Glimpse's jobs, timed beside the plain way of doing it."""
