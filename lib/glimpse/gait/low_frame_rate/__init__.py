"""Table 2's older methods, each of which makes a whole cycle, or its mean, from a few frames.

They are written after their authors' descriptions, and are not checked against their results.
"""
