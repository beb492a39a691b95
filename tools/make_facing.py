"""Make gait/silhouettes/facing.npy: a logistic regression, on synthetic walkers, that tells left from right."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from glimpse.gait.silhouettes.direction import FACING_FILE, asymmetry
from glimpse.gait.silhouettes.normalising import normalise
from glimpse.synthetic.rooms import Scene, random_room
from glimpse.synthetic.walkers import random_person, random_walk

PEOPLE = 3000
SCENE = Scene(
    frames=12, fps=8, distance=(3.5, 8), camera_height=(0.8, 2.6), stature=(80, 130), off_centre=1, severity=1
)


def main() -> None:
    rng = np.random.default_rng(0)
    walks = (random_walk(random_person(rng), random_room(SCENE, rng), rng) for _ in range(PEOPLE))
    silhouettes = np.stack([normalise(mask) for walk in walks for mask in walk.windows(np.arange(SCENE.frames))[0]])
    silhouettes[1::2] = silhouettes[1::2, :, ::-1]
    leftwards = np.arange(len(silhouettes)) % 2 == 0
    model = LogisticRegression(C=0.005, fit_intercept=False, max_iter=500).fit(asymmetry(silhouettes), leftwards)
    np.save(FACING_FILE, model.coef_[0].astype(np.float32))


if __name__ == "__main__":
    main()
