"""Triangles to pixels."""

import numba
import numpy as np

from glimpse.arrays import Array

EMPTY = -1.0  # the tone of a pixel that nothing covers


def paint_mesh(points: Array, triangles: Array, tones: Array, shape: tuple[int, int]) -> Array:
    """The tone of the nearest triangle over each pixel's centre. `points` is (3, V): column, row and depth."""
    canvas = np.full(shape, EMPTY, np.float32)
    _compiled(np.ascontiguousarray(points, np.float32), triangles, tones, canvas)
    return canvas


def _paint(points: Array, triangles: Array, tones: Array, canvas: Array) -> None:
    rows, columns = canvas.shape
    nearest = np.full(canvas.shape, np.inf, np.float32)
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        ax, bx, cx, ay, by, cy = points[0, a], points[0, b], points[0, c], points[1, a], points[1, b], points[1, c]
        if (bx - ax) * (cy - ay) >= (by - ay) * (cx - ax):
            continue  # it faces away
        depth = points[2, a] + points[2, b] + points[2, c]
        left, right = max(int(np.ceil(min(ax, bx, cx))), 0), min(int(max(ax, bx, cx)) + 1, columns)
        for y in range(max(int(np.ceil(min(ay, by, cy))), 0), min(int(max(ay, by, cy)) + 1, rows)):
            for x in range(left, right):
                across_ab = (bx - ax) * (y - ay) - (by - ay) * (x - ax)
                across_bc = (cx - bx) * (y - by) - (cy - by) * (x - bx)
                across_ca = (ax - cx) * (y - cy) - (ay - cy) * (x - cx)
                if max(across_ab, across_bc, across_ca) <= 0 and depth < nearest[y, x]:
                    canvas[y, x], nearest[y, x] = tones[index], depth


_compiled = numba.njit(_paint, nogil=True)
