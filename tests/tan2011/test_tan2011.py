"""Tan and Kumar's published method as a whole."""

import numpy as np
import pytest

from iristeach import InputError, Status, method, segment
from iristeach.core.flow import Flow
from iristeach.core.metrics import score
from iristeach.data.synthetic import Controls, render

METHODS = ["tan2011", "tan2011-svm", "zernike", "zernike-svm"]


@pytest.mark.parametrize(("name", "every"), [("tan2011", 1), ("tan2011-svm", 3)])
def test_it_finds_real_irises(name, every, real_eyes):
    eyes = real_eyes[::every]
    overlaps = [score(segment(e.image, name, finder="none").disc, e.disc).iou for e in eyes]
    assert np.median(overlaps) > 0.55


def test_it_has_the_papers_numbers():
    p = method("tan2011").parameters
    networks, svms = (method(name).load_model(None) for name in METHODS[:2])
    assert (p.tau, p.alpha, p.lash_band) == (0.06, 0.4, 0.3)
    assert networks.sclera.score.hidden_weights.shape == (22, 28)
    assert networks.iris.score.hidden_weights.shape == (9, 14)
    assert svms.sclera.score.vectors.shape[1] == 22
    assert svms.iris.score.weights.shape == (9,)
    assert method("tan2011").finder == "adaboost"


@pytest.mark.parametrize("name", ["tan2011", "zernike"])
def test_alpha_reruns_only_the_pupil_and_what_follows(name, real_eyes):
    flow = segment(real_eyes[0].image, name, finder="none").eyes[0].flow
    wider = flow.replace(alpha=0.9)
    assert wider.eye.mask.sum() < flow.eye.mask.sum()
    assert set(wider.seconds) <= {
        "pupil_threshold",
        "pupil_mask",
        "pupil",
        "lash_threshold",
        "lashes",
    }


def test_a_step_that_returns_the_wrong_thing_is_named():
    image = render(Controls()).image
    with pytest.raises(InputError, match=r"step sclera_features.*\(h, w, n\)"):
        segment(image, method("tan2011").replace(sclera_features=lambda maps: maps[0]))
    fewer = method("tan2011").replace(sclera_features=lambda maps: np.dstack(maps))
    with pytest.raises(InputError, match="trained on 22 features, not 5"):
        segment(image, fewer)


@pytest.mark.parametrize("name", METHODS)
def test_a_grey_picture_is_sent_to_another_method(name):
    with pytest.raises(InputError, match=r"grey.*cnn or hough"):
        segment(render(Controls()).image[..., 0], name)


@pytest.mark.parametrize("name", ["tan2011", "zernike"])
@pytest.mark.parametrize("kind", range(7))
def test_no_parameter_in_range_crashes(name, kind):
    eye, shut = (render(Controls(opening=opening)).image for opening in (0.8, 0))
    noise = np.random.default_rng(kind).integers(0, 256, (50, 400, 3), np.uint8)
    image = [eye, shut, eye[120:170], noise, noise.transpose(1, 0, 2).copy(), 0 * eye, 255 | eye][
        kind
    ]
    flow = Flow(method(name), image)
    pictures = flow.pictures()
    assert all(picture.shape[:2] == image.shape[:2] for picture in pictures.values())
    assert ("open or closed?" in pictures) == (name == "zernike")
    for parameter, spec in flow.parameters.specs().items():
        for value in (spec.low, spec.high):
            other = flow.replace(**{parameter: value}).eye
            assert other.mask.any() == (other.status == Status.OK)
