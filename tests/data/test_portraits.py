import numpy as np

from iristeach.data import portraits


def test_no_person_is_in_two_splits():
    splits = [{portrait.person for portrait in portraits.people(s)} for s in portraits.SPLITS]
    assert [len(split) for split in splits] == [71, 29, 42]
    assert len(set.union(*splits)) == 142
    assert [len(portraits.pairs(split)) for split in portraits.SPLITS] == [0, 21, 30]
    assert portraits.pairs() == portraits.pairs("test")
    assert all(a.person == b.person and a.name != b.name for a, b in portraits.pairs())


def test_the_truth_of_a_crop_lies_on_the_eye(real_eyes):
    for eye in real_eyes:
        assert eye.image.shape == (300, 400, 3)
        assert 36 <= eye.limbus.r <= 70
        assert np.hypot(eye.pupil.x - eye.limbus.x, eye.pupil.y - eye.limbus.y) < 0.3 * eye.limbus.r
        assert np.median(eye.image[eye.disc]) < np.median(eye.image[eye.sclera])
        assert "CC BY" in eye.credit
