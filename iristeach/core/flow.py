"""One method at work on one eye: it runs only as far as asked, and remembers every step.

A step that gets the same arguments as before is not run again, which makes a slider quick.
That holds from one flow to the next only for iristeach's own steps: a user's function may read a
global that has changed since.
"""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from iristeach.core import kinds
from iristeach.core.errors import InputError
from iristeach.core.geometry import Sighting
from iristeach.core.method import Method, Step, arguments_of, is_ours, name_of, signature
from iristeach.core.result import Eye

REMEMBERED = 4
"""How many calls of each step a flow hands on to the next. A diagram may call a step twice."""


class Call(NamedTuple):
    """One use of a step: its function, what it was given, what it returned, and its time."""

    step: str
    function: Step
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    result: Any
    seconds: float


class NotReached(AttributeError):
    """The way through the diagram did not pass this stage, as happens on a closed eye."""


class _Enough(BaseException):
    """Stops a diagram when the stage that was asked for is known."""


class Steps:
    """What a diagram calls: ``steps.pupil(...)`` runs whichever function is the step "pupil"."""

    def __init__(self, flow: "Flow", until: str) -> None:
        self._flow, self._until = flow, until
        self._functions = flow.method.steps
        self.calls: list[Call] = []
        self.stages: dict[str, Any] = {}

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return partial(self._run, name)

    def keep(self, **stages: Any) -> None:
        """Make values of the diagram readable as ``flow.name``, as each step's result is."""
        self.stages = stages | self.stages
        if self._until in stages:
            raise _Enough

    def _run(self, name: str, *arguments: Any) -> Any:
        flow = self._flow
        function, keywords = self._functions[name], self._wanted(name)
        remembered = flow._remembered.get(name, [])
        for call in remembered:
            if call.function is function and _same(call[2:4], (arguments, keywords)):
                break
        else:
            start = perf_counter()
            result = _checked(flow, name, function, arguments, keywords)
            call = Call(name, function, arguments, keywords, result, perf_counter() - start)
            flow.seconds[name] = flow.seconds.get(name, 0.0) + call.seconds
        others = [other for other in remembered if other is not call]
        flow._remembered[name] = [call, *others][:REMEMBERED]
        self.calls.append(call)
        self.keep(**{name: call.result})
        return call.result

    def _wanted(self, name: str) -> dict[str, Any]:
        """Return the values that a step asks for by name."""
        flow, keywords = self._flow, {}
        if not (wants := flow.method.wants(name)):
            return {}
        given = {key: getattr(flow, key) for key in ("image", "model", "scale", "sighting")}
        known = self.stages | vars(flow.parameters) | given
        for wanted in wants:
            if wanted.name in known:
                keywords[wanted.name] = known[wanted.name]
            elif wanted.default is wanted.empty:
                raise InputError(
                    f"the step {name} asks for {wanted.name!r}, but can have only: "
                    + ", ".join(known)
                )
        return keywords


class Flow:
    """Every intermediate value of a method on one eye, read like attributes.

    ``flow.upper_lid`` is what the step of that name returned (the first time, if the diagram
    calls it twice), and ``flow.eye`` is the outcome. Nothing can be assigned: see `replace`.

    Parameters
    ----------
    method : Method
    image : (h, w, 3) uint8
        The RGB picture of the eye, at the method's working size.
    scale : float
        Pixels of the photograph per pixel of ``image``.
    sighting : Sighting, optional
        What the learned eye finder saw, in the coordinates of ``image``.

    Attributes
    ----------
    parameters : Parameters
    model
        The loaded model.
    seconds : dict
        The time that this flow has spent in each step that it had to run.
    """

    method: Method
    image: np.ndarray
    scale: float
    sighting: Sighting | None
    parameters: Any
    model: Any
    seconds: dict[str, float]
    _remembered: dict[str, list[Call]]
    _stages: dict[str, Any]
    _calls: list[Call]

    def __init__(
        self,
        method: Method,
        image: np.ndarray,
        scale: float = 1.0,
        sighting: Sighting | None = None,
    ) -> None:
        if method.check_model:
            method.check_model(method)
        model = method.load_model(None) if method.model is None else method.model
        vars(self).update(method=method, image=image, scale=scale, sighting=sighting, model=model)
        vars(self).update(parameters=method.parameters, seconds={})
        vars(self).update(_remembered={}, _stages={}, _calls=[])

    @property
    def eye(self) -> Eye:
        """The outcome, in the coordinates of ``image``."""
        self._run_until("eye")
        return self._stages["eye"]

    @property
    def calls(self) -> list[Call]:
        """Every use of a step on the way to `eye`, in order."""
        self._run_until("eye")
        return list(self._calls)

    def call(self, step: str) -> Call:
        """Return the first use of a step, and run the diagram no further."""
        getattr(self, step)
        return next(call for call in self._calls if call.step == step)

    def get(self, stage: str, default: Any = None) -> Any:
        """Return a stage, or ``default`` if the way through the diagram does not pass it.

        A name that is no stage of the method on any eye raises `InputError`.
        """
        with suppress(NotReached):
            return getattr(self, stage)
        known = dict.fromkeys([*self.method.steps, *self.method.kept, *self.method.extras])
        if stage not in known:
            raise InputError(
                f"{self.method.name} has no stage {stage!r}; choose from {', '.join(known)}"
            )
        return default

    def pictures(self) -> dict[str, np.ndarray]:
        """Return a picture of every step in order, by title: RGB uint8, grey or boolean."""
        if draw := self.method.extras.get("pictures"):
            return draw(self)
        return {"eye": self.image, "mask": self.eye.mask}

    def replace(self, **changes: Any) -> "Flow":
        """Return a flow with other parameters or steps. It reruns only what they affect."""
        return self.using(self.method.replace(**changes))

    def using(self, method: Method) -> "Flow":
        """Return another method's flow on this picture, which shares the steps in common."""
        other = Flow(method, self.image, self.scale, self.sighting)
        for step, calls in self._remembered.items():
            other._remembered[step] = [call for call in calls if is_ours(call.function)]
        return other

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or hasattr(Flow, name):
            return object.__getattribute__(self, name)
        if name in self.method.extras and name not in self._stages:
            self._stages[name] = self.method.extras[name](self)
        self._run_until(name)
        if name not in self._stages:
            raise NotReached(
                f"on this eye {self.method.name} has no stage {name!r}; "
                f"it went through {', '.join(self._stages)}"
            )
        return self._stages[name]

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(
            f"flow.{name} cannot be assigned, as the later stages would not follow; "
            "use flow.replace(...) with a parameter's value or a step's function"
        )

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.method.steps, *self.method.extras, *self._stages]

    def _run_until(self, stage: str) -> None:
        if stage in self._stages or "eye" in self._stages:
            return
        steps = Steps(self, stage)
        with suppress(_Enough):
            steps.keep(eye=self.method.diagram(self.image, steps, self.parameters, self.model))
        self._stages.update(steps.stages)
        self._calls[:] = steps.calls


def _checked(
    flow: Flow, name: str, function: Step, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    """Run a step, and refuse a result that the rest of the diagram could not use."""
    original = flow.method.originals[name]
    if function is original and is_ours(function):
        return function(*arguments, **keywords)
    called = f"the step {name} ({name_of(function)})"
    if not is_ours(function):
        try:
            signature(function).bind(*arguments, **keywords)
        except TypeError:
            given = ", ".join(arguments_of(original)[: len(arguments)])
            raise InputError(f"{called} must take the arguments ({given})") from None
        # Someone's own function may write into its arrays, which other steps still need.
        arguments = tuple(map(_own_copy, arguments))
        keywords = {key: _own_copy(value) for key, value in keywords.items()}
    try:
        result = function(*arguments, **keywords)
    except SystemExit:  # or a whole batch would end here, as if all were well
        raise InputError(f"{called} called exit() instead of returning a result") from None
    kind = signature(original).return_annotation
    sizes = [a.shape[:2] for a in (flow.image, *arguments) if isinstance(a, np.ndarray)]
    if not kinds.conforms(result, kind, sizes):
        raise InputError(
            f"{called} returned {kinds.described(result)}, but {kinds.in_words(kind)} was expected"
        )
    return result


def _own_copy(value: Any) -> Any:
    return deepcopy(value) if isinstance(value, np.ndarray | tuple | list) else value


def _same(first: Any, second: Any) -> bool:
    if first is second:
        return True
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        alike = type(first) is type(second) and first.dtype == second.dtype
        return alike and np.array_equal(first, second)
    if isinstance(first, dict) and isinstance(second, dict):
        return _same(list(first.items()), list(second.items()))
    if isinstance(first, tuple | list) and isinstance(second, tuple | list):
        return len(first) == len(second) and all(map(_same, first, second))
    return bool(first == second)
