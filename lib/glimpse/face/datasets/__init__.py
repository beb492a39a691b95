"""Tracks of faces: ChokePoint, and the synthetic heads that stand in for it."""
