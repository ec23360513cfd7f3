"""Quality values, on eyes whose geometry and greys are known."""

import cv2
import numpy as np
import pytest

from iristeach.core.geometry import Circle
from iristeach.core.images import resize
from iristeach.core.quality import measure_quality
from iristeach.data.synthetic import Controls, render


def test_a_drawn_disc():
    limbus, pupil = Circle(100, 79.5, 40), Circle(100, 79.5, 16)
    image = np.full((160, 200, 3), 200, np.uint8)
    image[limbus.mask(image.shape)] = 50
    lower_half = limbus.mask(image.shape) & ~pupil.mask(image.shape)
    lower_half[:80] = False
    quality = measure_quality(image, lower_half, limbus, pupil)
    assert quality[:3] == pytest.approx((50, 40, 100 * 150 / 250), abs=0.5)


def test_an_iris_that_is_brighter_than_the_sclera_has_contrast_too():
    limbus, image = Circle(100, 80, 40), np.full((160, 200, 3), 130, np.uint8)
    image[limbus.mask(image.shape)] = 170
    image[84:88, 64:70] = 255  # a glint
    quality = measure_quality(image, limbus.mask(image.shape), limbus, None)
    assert quality.contrast == pytest.approx(100 * 40 / 300, abs=0.1)


def test_sharpness_follows_blur_but_not_light_or_size():
    eye = render(Controls())

    def sharpness(image):
        limbus = eye.limbus.moved(image.shape[1] / 400)
        return measure_quality(image, eye.iris, limbus, None).sharpness

    falling = [sharpness(cv2.GaussianBlur(eye.image, (0, 0), s)) for s in (0.3, 1.5, 3, 6, 12)]
    assert (np.diff(falling) < -3).all()
    for same in (eye.image // 3, resize(eye.image, 1200)):
        assert sharpness(same) == pytest.approx(sharpness(eye.image), abs=3)


@pytest.mark.parametrize("limbus", [Circle(20, 15, 9), Circle(-50, 90, 5), Circle(0, 0, 0.1)])
def test_a_black_picture_scores_nothing_wherever_the_limbus_is(limbus):
    black = np.zeros((30, 40, 3), np.uint8)
    assert measure_quality(black, black[..., 0] > 0, limbus, None) == (0, limbus.r, 0, 0)
