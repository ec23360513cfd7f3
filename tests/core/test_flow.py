"""A method is its steps: replacing them, remembering them, and refusing what they cannot mean."""

import pickle
import sys
from dataclasses import dataclass, replace
from functools import partial, update_wrapper, wraps

import numpy as np
import pytest

import iristeach
from iristeach import InputError, Status
from iristeach.core.flow import Flow, NotReached
from iristeach.core.geometry import Box, Circle, Parabola
from iristeach.core.kinds import Mask, Plane, Points, conforms, in_words
from iristeach.core.method import Method, Replacement, steps_of
from iristeach.core.parameters import Parameters, parameter
from iristeach.core.result import Eye

RAMP = np.dstack([np.arange(20 * 20).reshape(20, 20) % 5] * 3).astype(np.uint8)


@dataclass(frozen=True)
class Knobs(Parameters):
    gain: float = parameter(2.0, 0, 9, "gain")
    cut: int = parameter(5, 0, 99, "cut")


@dataclass(frozen=True)
class MoreKnobs(Knobs):
    cut: int = parameter(3, 0, 99, "cut")
    gain: float = parameter(7.0, 0, 9, "gain")
    offset: float = parameter(1.0, 0, 9, "offset")


def scaled(image, gain) -> Plane:
    return image[..., 0] * gain


def bright(plane, cut) -> Mask:
    return plane > cut


def lid(mask) -> Parabola | None:
    return None


def diagram(image, steps, p, model):
    mask = steps.bright(steps.scaled(image, p.gain) + 0, p.cut)
    steps.keep(count=int(mask.sum()))
    if not mask.any():
        return Eye.without_iris(Status.CLOSED, image.shape)
    return Eye(Status.OK, mask, mask, upper_lid=steps.lid(mask))


def lifted(image, gain, *, offset):
    return image[..., 0] * gain + offset


TOY = Method("toy", diagram, steps_of(scaled, bright, lid), Knobs(), "none", working_size=None)
BETTER = TOY.improved(
    "better",
    MoreKnobs(),
    Replacement("lift", "Too dark.", {"scaled": lifted}),
    Replacement("lower cut", "Too strict.", parameters=("cut",)),
)


@pytest.mark.parametrize(
    ("change", "count", "recomputed"),
    [
        ({"cut": 1}, 320, {"bright", "lid"}),
        ({"gain": 1}, 0, {"scaled", "bright"}),
        ({"gain": 2, "cut": 5}, 160, set()),
        ({"gain": 2.1}, 160, {"scaled", "bright"}),
        ({"lid": lambda mask: Parabola(0, 0, 0)}, 160, {"lid"}),
    ],
)
def test_a_change_reruns_only_the_steps_whose_arguments_change(
    change, count, recomputed, monkeypatch
):
    monkeypatch.setitem(globals(), "__name__", "iristeach.toy")
    flow = Flow(TOY, RAMP)
    assert flow.eye.mask.sum() == 160
    other = flow.replace(**change)
    assert other.eye.mask.sum() == other.count == count
    assert set(other.seconds) == recomputed
    assert flow.count == 160


@pytest.mark.parametrize("disguise", [lambda step: step, wraps(Circle.mask)])
def test_a_user_s_step_sees_a_global_that_has_changed(disguise):
    cell = {"LEVEL": 5}
    exec("def step(plane, cut):\n return plane > LEVEL", cell)
    flow = Flow(TOY, RAMP).replace(bright=disguise(cell["step"]))
    assert flow.count == 160
    cell["LEVEL"] = 1
    assert flow.replace(bright=cell["step"]).count == flow.replace(cut=9).count == 320


def test_a_mistyped_stage_is_not_taken_for_one_that_was_not_reached():
    flow = Flow(replace(TOY, kept=("count", "rare")), RAMP)
    assert (flow.get("count"), flow.get("rare"), flow.get("eye")) == (160, None, flow.eye)
    with pytest.raises(InputError, match="no stage 'lidd'; choose from scaled, bright, lid"):
        flow.get("lidd")


def passing_on(*given, **named):
    return lifted(*given, **named)


@pytest.mark.parametrize(
    "step",
    [
        partial(lifted, offset=3),
        update_wrapper(partial(lifted, offset=3), lifted),
        partial(passing_on, offset=3),
        partial(lambda image, gain, offset: lifted(image, gain, offset=offset), offset=3),
        lambda *given, offset=3: lifted(*given, offset=offset),
        lambda *given, offset=3, **named: lifted(*given, offset=offset, **named),
    ],
)
def test_a_given_value_or_a_default_wins_over_the_method_s(step):
    assert Flow(BETTER, RAMP).scaled.min() == 1
    assert Flow(BETTER.replace(scaled=step), RAMP).scaled.min() == 3


def test_a_flow_runs_no_further_than_asked():
    flow = Flow(TOY, RAMP)
    assert flow.call("scaled").arguments[1] == 2
    assert set(flow.seconds) == {"scaled"}
    assert [call.step for call in flow.calls] == list(TOY.steps)


def test_a_stage_that_is_not_reached_says_so():
    flow = Flow(TOY, RAMP).replace(gain=0)
    assert flow.get("lid", "nothing") == "nothing"
    with pytest.raises(NotReached, match="went through"):
        _ = flow.lid


def test_neither_a_stage_nor_a_step_can_be_assigned():
    with pytest.raises(AttributeError, match=r"use flow\.replace"):
        Flow(TOY, RAMP).bright = None
    with pytest.raises(TypeError):
        TOY.steps["lid"] = print


def test_replacing_makes_a_new_method():
    mine = TOY.replace(bright=lambda plane, cut: plane < cut)
    result = iristeach.segment(RAMP, mine)
    assert (result.mask.sum(), result.method) == (240, "toy+bright")
    assert TOY.steps["bright"] is bright
    assert "bright(plane, cut), replaced by <lambda>" in repr(mine)


def test_a_step_that_writes_into_its_input_harms_nothing():
    def careless(image, gain):
        image[:] = 9
        return image[..., 0]

    picture = RAMP.copy()
    assert iristeach.segment(picture, TOY.replace(scaled=careless)).mask.all()
    assert np.array_equal(picture, RAMP)


def test_a_step_gets_what_it_asks_for_by_name():
    def nosy(mask, *, image, gain, count, scaled, unknown=4):
        return Parabola(gain, count, scaled.max() + image.max() + unknown)

    assert Flow(TOY.replace(lid=nosy), RAMP).lid == (2, 160, 16, 0)


def test_a_wrapper_gets_what_the_wrapped_step_asks_for():
    wrapped = BETTER.replace(scaled=lambda *given, **named: lifted(*given, **named))
    assert np.array_equal(Flow(wrapped, RAMP).scaled, Flow(BETTER, RAMP).scaled)


def test_the_ladder_adds_one_replacement_at_a_time():
    rungs = BETTER.rungs()
    assert list(rungs) == ["toy", "+ lift", "+ lower cut"]
    assert [Flow(rung, RAMP).count for rung in rungs.values()] == [160, 160, 240]
    assert BETTER.only("lower cut").steps == TOY.steps
    assert BETTER.parameters.gain == 2
    with pytest.raises(InputError, match="'lift', 'lower cut'"):
        BETTER.only("lifts")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"gain": 10}, "gain must be a number from 0 to 9, not 10"),
        ({"gain": float("nan")}, "not nan"),
        ({"gain": "2"}, "not '2'"),
        ({"cut": 1.5}, "whole number"),
        ({"gian": 1}, "no parameter 'gian'; choose from gain, cut"),
        ({"lids": lid}, "no step 'lids'; choose from scaled, bright, lid"),
        ({"lid": None}, "the step lid must be a function"),
        ({"lid": lambda mask: (1, 2, 3)}, r"step lid .* tuple \(1, 2, 3\), but a Parabola.*None"),
        ({"lid": lambda mask: Parabola(np.nan, 0, 0)}, "step lid .*nan.*a Parabola"),
        ({"lid": lambda mask: sys.exit(0)}, "step lid .* called exit"),
        ({"lid": lambda: None}, r"step lid .* must take the arguments \(mask\)"),
        ({"lid": lambda mask, *, iris: None}, "step lid asks for 'iris'"),
        ({"bright": lambda plane, cut: plane}, "step bright .* float64 .* a boolean array"),
        ({"bright": lambda plane, cut: plane[1:] > cut}, r"\(19, 20\), but a boolean array"),
        ({"bright": lambda plane, cut: None}, "step bright .* returned None"),
    ],
)
def test_a_mistake_is_named(change, message):
    with pytest.raises(InputError, match=message):
        iristeach.segment(RAMP, TOY.replace(**change))


@pytest.mark.parametrize(
    ("kind", "right", "wrong", "words"),
    [
        (Points, np.zeros((0, 2)), np.zeros((2, 3)), "(n, 2)"),
        (list[Circle], [Circle(1, 2, 3)], [(1, 2, 3)], "each item is a Circle(x, y, r)"),
        (tuple[float, bool], (np.uint8(1), np.True_), (1.0,), "a number; True or False"),
        (int | None, np.int64(3), 2.5, "a whole number or None"),
        (float, 2, float("nan"), "a number"),
    ],
)
def test_kinds(kind, right, wrong, words):
    assert conforms(right, kind, [])
    assert not conforms(wrong, kind, [])
    assert words in in_words(kind)


def ring(image):
    return Circle(30, 20, 15).mask(image.shape) & ~Circle(30, 20, 5).mask(image.shape)


def test_a_plain_function_is_a_method_at_the_photograph_s_own_size():
    picture = np.zeros((41, 3001, 3), np.uint8)
    result = iristeach.segment(picture, ring)
    assert (result.method, result.status) == ("ring", Status.OK)
    assert np.array_equal(result.mask, ring(picture))
    assert np.array_equal(result.disc, Circle(30, 20, 15).mask(picture.shape))
    assert iristeach.segment(picture, lambda image: image[..., 0] > 0).status == Status.NO_EYE


def test_a_method_comes_from_a_file_and_follows_its_edits(tmp_path):
    file = tmp_path / "mein Ansatz ü.py"
    for cut, count in [(2, 160), (3, 80)]:
        file.write_text(f"def mine(image):\n    return image[..., 0] > {cut}\n", encoding="utf-8")
        assert iristeach.segment(RAMP, f"{file}:mine").mask.sum() == count
    for reference, message in [
        (f"{file}:yours", "defines no 'yours'"),
        (f"{tmp_path / 'absent.py'}:mine", r"absent\.py: FileNotFoundError"),
        (str(file), r"nor file\.py:name"),
    ]:
        with pytest.raises(InputError, match=message):
            iristeach.method(reference)


def test_a_result_travels_to_another_process():
    flow = pickle.loads(pickle.dumps(iristeach.segment(RAMP, BETTER))).eyes[0].flow
    assert flow.replace(cut=5).count == 160


def test_a_function_can_be_the_eye_finder():
    result = iristeach.segment(RAMP, TOY, finder=lambda image: [Box(10, -5, 50, 10)])
    assert (result.eyes[0].box, result.mask.sum()) == ((10, 0, 10, 5), 20)
    with pytest.raises(InputError, match=r"eye finder returned .* not a list of Box"):
        iristeach.segment(RAMP, TOY, finder=lambda image: [(0, 0, 5, 5)])


def test_an_object_that_is_called_like_a_function_is_one():
    @dataclass
    class Above:
        level: int

        def __call__(self, image):
            return image[..., 0] > self.level

    result = iristeach.segment(RAMP, Above(3))
    assert (result.method, result.mask.sum()) == ("Above", 80)
