"""Bytes to arrays and back: archives, images, video, weights, and the folders that they are in."""
