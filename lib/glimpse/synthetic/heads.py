"""Synthetic faces, as a tracker crops them from a camera that their owners walk towards.

A head is a relief over the plane of the face: the skull of a body from the body model, with features of its own
carved and painted on. Distances are in centimetres, from between the eyes: `u` across, `v` down, depth to the camera.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.special import expit

from glimpse.arrays import Array, Pixels
from glimpse.synthetic.body import body_model, random_body

MAP = 128  # samples each way
SPAN = 26.0  # centimetres that they cover
CROP = 18.0  # centimetres that a tracker's box covers
CENTRE = 1.5  # of the box, below the eyes
V, U = (np.mgrid[:MAP, :MAP].astype(np.float32) - (MAP - 1) / 2) * np.float32(SPAN / MAP)


@dataclass(frozen=True)
class Head:
    depth: Array  # (MAP, MAP)
    albedo: Array
    cover: Array  # 1 on the person and 0 on the background


def random_head(rng: np.random.Generator) -> Head:
    def about(mean: float, spread: float) -> float:
        return mean + spread * float(np.clip(rng.normal(), -2.2, 2.2))

    def spot(u: float, v: float, width: float, height: float, bend: Array | float = 0.0) -> Array:
        """A pair of soft ellipses, mirrored about the nose."""
        return np.asarray(np.exp(-(((abs(U) - u) / width) ** 2) - ((V - v - bend) / height) ** 2))

    depth, half_width, chin = _skull(rng)
    eye = about(3.1, 0.2)
    nose = about(3.9, 0.35)
    nose_width = about(1.6, 0.18)
    mouth = nose + about(2.4, 0.25)
    mouth_width = about(2.3, 0.25)
    lips = about(0.5, 0.1)
    smile = about(0, 0.03) * U**2
    depth += about(1.3, 0.3) * spot(0, nose - 0.9, 0.9, 1.1) + about(0.8, 0.25) * spot(0, nose / 3, 0.7, 2.0)
    depth += 0.6 * spot(0.7 * nose_width, nose - 0.4, 0.6, 0.6) - about(0.8, 0.2) * spot(eye - 0.3, -0.1, 1.8, 1.1)
    depth += about(0.4, 0.25) * spot(eye + 1, 2.8, 1.8, 1.6) + 0.4 * spot(0, mouth, mouth_width, 0.9)

    skin = rng.uniform(0.42, 0.78)
    hair = 0.05 + 0.4 * rng.random() ** 3
    albedo = skin * (1 + 0.035 * _mottle(rng, 14) + 0.02 * _mottle(rng, 40))

    def paint(where: Array, tone: Array | float) -> None:
        albedo[:] += where.clip(0, 1) * (tone - albedo)

    opening = about(0.42, 0.07)
    slant = about(0, 0.08) * (abs(U) - eye)
    paint(0.5 * spot(eye - 0.2, 0, 1.9, 1.0), 0.55 * skin)
    paint(1.8 * spot(eye, 0, 1.1, opening, slant), 0.6)
    paint(2.5 * spot(eye, 0, 0.5, opening + 0.1), rng.uniform(0.05, 0.2))
    paint(1.1 * spot(eye, -opening, 1.3, 0.22, slant + 0.2 * (abs(U) - eye) ** 2), 0.1)
    arch = about(0.09, 0.035) * (abs(U) - eye) ** 2 + about(0, 0.1) * (abs(U) - eye)
    paint(about(1.1, 0.3) * spot(eye + 0.1, -about(1.8, 0.3), about(1.9, 0.2), about(0.42, 0.1), arch), hair)
    paint(0.9 * spot(0.5 * nose_width, nose, 0.5, 0.3), 0.3 * skin)
    paint(about(0.2, 0.09) * spot(nose_width + 1.1, mouth - 1.2, 0.35, 1.4), 0.4 * skin)
    if rng.random() < 0.3:
        paint(rng.uniform(0.2, 0.8) * expit((V - nose - 0.9 + 0.04 * U**2) / 0.4), hair)  # a beard
    paint(1.3 * spot(0, mouth, 0.9 * mouth_width, lips, smile), 0.7 * skin)
    paint(1.2 * spot(0, mouth, mouth_width, 0.17, smile), 0.25 * skin)
    if rng.random() < 0.25:  # glasses
        lens = (abs((abs(U) - eye - 0.2) / 2.5) ** 3 + abs((V - 0.3) / about(1.5, 0.2)) ** 3) ** (1 / 3)
        paint(rng.uniform(0.4, 1) * (np.exp(-(((lens - 1) / 0.11) ** 2)) + spot(0, -0.3, 0.9, 0.22)), 0.08)

    jaw = about(2.3, 0.25)
    face = expit((1 - abs(U / half_width) ** jaw - abs(V / np.where(V > 0, chin, 11)) ** jaw) / 0.03)
    neck = expit((0.72 * half_width - abs(U)) / 0.15) * (V > 0)
    paint(1 - face, 0.5 * skin)
    hairline = -about(5.8, 1.3) + about(0.07, 0.02) * (U - about(0, 1.2)) ** 2 + 0.4 * _mottle(rng, 12)
    length = rng.choice([0.5, 12], p=[0.7, 0.3])
    volume = about(1.3, 0.4)
    mane = expit((1 - np.hypot(U / (half_width + volume), V.clip(max=0) / 12)) / 0.02) * expit((length - V) / 0.8)
    sides = expit((abs(U) - half_width + about(0.7, 0.3)) / 0.25)
    strands = hair * (1 + 0.25 * cv2.resize(rng.normal(size=(8, 60)), (MAP, MAP)))
    paint(mane * np.maximum(expit((hairline - V) / 0.35), np.maximum(sides, (1 - face) * (1 - neck))), strands)
    return Head(*(part.astype(np.float32) for part in (depth, albedo, np.maximum.reduce([face, neck, mane]))))


def approach(
    head: Head, frames: int, size: int, rng: np.random.Generator, light: Array, turning: float = 1, jitter: float = 1
) -> tuple[Pixels, Array]:
    """The crops (T, size, size), and the line from one eye to the other in the camera's pixels (T, 2).

    `light` points at the lamp: across, down and towards the camera. `turning` scales how much the pose drifts during
    the approach, and `jitter` how much the box jumps from frame to frame, which at 1 is 2 mm.
    """
    time = np.linspace(-1, 1, frames)

    def drift(spread: float, wobble: float) -> Array:
        waves = np.sin(np.outer(time, rng.uniform(1, 6, 2)) + rng.uniform(0, 2 * np.pi, 2))
        return np.asarray(rng.normal(0, spread) + waves @ rng.normal(0, wobble, 2))

    yaw, pitch, roll = np.radians([drift(5, 3 * turning), drift(4, 2.5 * turning), drift(2.5, turning)])
    zoom = CROP * (1 + drift(0.035, 0.01))
    shifts = np.array([drift(0.25, 0.1), CENTRE + drift(0.25, 0.1)]).T + rng.normal(0, 0.2 * jitter, (frames, 2))
    eye_pixels = 26 / (1 - 0.25 * time)  # between the eyes, as they come closer

    slope_v, slope_u = np.gradient(head.depth, SPAN / MAP)
    lamp = light + rng.normal(0, 0.15, 3)
    facing = (lamp[2] - slope_u * lamp[0] - slope_v * lamp[1]) / np.sqrt(1 + slope_u**2 + slope_v**2)
    shaded = head.albedo * (0.4 + 0.7 * facing.clip(0) / np.linalg.norm(lamp)) * (1 + 0.05 * _mottle(rng, 6))
    layers = np.dstack([shaded, head.cover]).astype(np.float32)
    wall = (rng.uniform(0.28, 0.36) + 0.025 * _mottle(rng, 5))[:size, :size]
    exposure = 1 + drift(0.1, 0.03)
    expression = [0.09 * _mottle(rng, 9).astype(np.float32) for _ in "uv"]
    down, across = (np.mgrid[:size, :size].astype(np.float32) + 0.5) / size - 0.5

    crops = np.empty((frames, size, size), np.uint8)
    for t in range(frames):
        x = zoom[t] * (across * np.cos(roll[t]) + down * np.sin(roll[t])) + shifts[t, 0]
        y = zoom[t] * (down * np.cos(roll[t]) - across * np.sin(roll[t])) + shifts[t, 1]
        u, v = x, y
        for _ in range(3):  # where a pixel's ray meets the turned relief depends on the depth there
            depth = _read(head.depth, u, v)
            u, v = x / np.cos(yaw[t]) - depth * np.tan(yaw[t]), y / np.cos(pitch[t]) - depth * np.tan(pitch[t])
        seen = _read(layers, u + _read(expression[0], u, v), v + _read(expression[1], u, v))
        picture = exposure[t] * (wall + seen[..., 1] * (seen[..., 0] - wall))
        picture = cv2.GaussianBlur(picture, (0, 0), 0.25 * size / eye_pixels[t])
        crops[t] = (255 * picture + rng.normal(0, 3, picture.shape)).clip(0, 255)
    return crops, (eye_pixels * np.cos(yaw) * np.array([np.cos(roll), np.sin(roll)])).T


def _skull(rng: np.random.Generator) -> tuple[Array, float, float]:
    """A random body's head, smoothed: its depth, half its width, and how far its chin is below its eyes."""
    model = body_model()
    on_head = model.share("head") > 0.5
    vertices = 100 * random_body(rng).vertices
    forward, left, up = vertices[on_head].T
    chin = 0.49 * np.ptp(up)
    front = (model.normals(vertices)[on_head, 0] > 0.2) & (forward > forward.max() - 9)
    places = np.column_stack([left, up.min() + chin - up])[front]
    coarse = np.stack([U[2::4, 2::4], V[2::4, 2::4]], axis=-1)
    depth = RBFInterpolator(places, forward[front], smoothing=300)(coarse.reshape(-1, 2)).reshape(coarse.shape[:2])
    depth = cv2.resize((depth + depth[:, ::-1]) / 2, (MAP, MAP), interpolation=cv2.INTER_CUBIC)
    return (depth - depth[MAP // 2, MAP // 2]).clip(-7), float(np.quantile(abs(left), 0.85)), float(chin)


def _mottle(rng: np.random.Generator, cells: int) -> Array:
    return cv2.resize(rng.normal(size=(cells, cells)), (MAP, MAP), interpolation=cv2.INTER_CUBIC)


def _read(image: Array, u: Array, v: Array) -> Array:
    x, y = ((place * (MAP / SPAN) + (MAP - 1) / 2).astype(np.float32) for place in (u, v))
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
