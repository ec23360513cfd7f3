"""A method is a flow diagram and the steps that it calls. Any step can be replaced.

This one mechanism serves our improvements, the ablations, the sliders and a student's own code.
"""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from iristeach.core.errors import InputError
from iristeach.core.parameters import Parameters
from iristeach.core.result import Eye

Step = Callable[..., Any]
Finder = str | Callable[[np.ndarray], list[Any]]


class Replacement(NamedTuple):
    """One improvement on a published method: one row of its ablation.

    Attributes
    ----------
    name : str
        A few words by which programs know it.
    cures : str
        The failure that it cures, in a sentence.
    steps : dict
        The functions that take the place of the paper's, by step.
    parameters : tuple of str
        The parameters that take the improved method's defaults with it.
    settings : dict
        Other attributes of the `Method` that it changes, such as ``finder``.
    does : str
        What it does, in words that a newcomer can read beside a tick box or in a table's row.
    """

    name: str
    cures: str
    steps: Mapping[str, Any] = {}
    parameters: tuple[str, ...] = ()
    settings: Mapping[str, Any] = {}
    does: str = ""


LEARNED_FINDER = Replacement(
    "learned eye finder",
    "Pictures with no eye, or with one that is turned, tiny or huge, get a mask.",
    settings={"finder": "cnn"},
    does="Find the eyes with a neural network",
)
"""The last improvement of every improved method."""


def no_model(model: Any) -> None:
    """The ``load_model`` of a method that has nothing to train."""
    if model is not None:
        raise InputError("this method takes no model")


@dataclass(frozen=True, eq=False, repr=False)
class Method:
    """A way to segment one eye. Get one from `iristeach.method`, and vary it with `replace`.

    Attributes
    ----------
    name : str
    diagram : function
        ``diagram(image, steps, p, model)`` calls the steps in order and returns an `Eye`.
    originals : dict
        The diagram's own steps. Their annotations say what a replacement must return.
    parameters : Parameters
        The thresholds, which the diagram gets as ``p``.
    finder : {"adaboost", "cnn", "none"} or function
        How eyes are found in a photograph. A function gets it, and returns a list of `Box`.
    working_size : int or None
        The longer side to which an eye's picture is resized. None keeps the photograph's pixels.
    model : optional
        A loaded model, or None for the shipped one.
    load_model : function
        Turns a path, a loaded model or None into a loaded model.
    check : function, optional
        Raises `InputError` for a kind of photograph on which the method cannot work.
    check_model : function, optional
        Gets the method, and raises `InputError` if its steps do not suit its ``model``.
    kept : tuple of str
        The names that the diagram gives to ``steps.keep``, so that a flow can tell a stage that
        was not reached from a mistyped one.
    extras : dict of function
        Stages that are derived from a flow only on request. ``pictures`` is one.
    published : Method or None
        For an improved method, the paper's.
    ladder : tuple of Replacement
        For an improved method, what was replaced, in order.
    """

    name: str
    diagram: Callable[..., Eye]
    originals: Mapping[str, Step]
    parameters: Any = field(default_factory=Parameters)
    finder: Finder = "adaboost"
    working_size: int | None = 400
    model: Any = None
    load_model: Callable[[Any], Any] = no_model
    check: Callable[[np.ndarray], None] | None = None
    extras: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    published: "Method | None" = None
    ladder: tuple[Replacement, ...] = ()
    replaced: Mapping[str, tuple[Step, ...]] = field(default_factory=dict)
    """Every function that has taken a step's place; the last one counts."""
    check_model: Callable[["Method"], None] | None = None
    kept: tuple[str, ...] = ()

    @property
    def steps(self) -> Mapping[str, Step]:
        """The function of each step, by name, in the diagram's order."""
        latest = {name: functions[-1] for name, functions in self.replaced.items()}
        return MappingProxyType({**self.originals, **latest})

    def replace(
        self,
        *,
        name: str | None = None,
        finder: Finder | None = None,
        model: Any = None,
        **changes: Any,
    ) -> "Method":
        """Return a new method with other steps or parameters. This one is unchanged.

        Parameters
        ----------
        name : str, optional
            For tables. By default the names of the replaced steps are added to the old one.
        finder : {"adaboost", "cnn", "none"} or function, optional
        model : path or model, optional
            Any thresholds that it has learnt become the parameters, but for those in ``changes``.
        **changes
            A function for a step, or a number for a parameter. The function is called with the
            arguments of the step that it replaces. To get more, it names them after a ``*``:
            ``image``, ``model``, any parameter, or any stage that comes before it. An argument
            that has a default, or a value from `functools.partial`, keeps it.

        Examples
        --------
        >>> import iristeach
        >>> paper = iristeach.method("li2010")
        >>> paper.replace(upper_lid=lambda *given: None).name
        'li2010+upper_lid'
        """
        if not (name or finder or changes) and model is None:
            return self
        steps = {key: changes.pop(key) for key in list(changes) if key in self.originals}
        for key, value in changes.items():
            if callable(value) and key not in vars(self.parameters):
                raise InputError(
                    f"{self.name} has no step {key!r}; choose from {', '.join(self.originals)}"
                )
        for key, value in steps.items():
            if not callable(value):
                raise InputError(f"the step {key} must be a function, not {value!r:.60}")
        added = {key: (*self.replaced.get(key, ()), step) for key, step in steps.items()}
        loaded = None if model is None else self.load_model(model)
        return dataclasses.replace(
            self,
            name=name or "+".join([self.name, *steps]),
            finder=finder or self.finder,
            model=self.model if loaded is None else loaded,
            parameters=self.parameters.replace(**getattr(loaded, "thresholds", {}) | changes),
            replaced={**self.replaced, **added},
        )

    def improved(self, name: str, parameters: Parameters, *ladder: Replacement) -> "Method":
        """Return this published method with each improvement made.

        ``parameters`` are the paper's and any more that the replacements need. Those of the
        paper keep its values, unless a replacement names them.
        """
        moved = {key for rung in ladder for key in rung.parameters}
        kept = {key: value for key, value in vars(self.parameters).items() if key not in moved}
        method = dataclasses.replace(
            self, parameters=parameters.replace(**kept), published=self, ladder=ladder
        )
        for rung in ladder:
            method = dataclasses.replace(method.replace(**rung.steps), **rung.settings)
        return dataclasses.replace(method, name=name)

    def only(self, *names: str) -> "Method":
        """Return the published method with just these replacements of the `ladder`."""
        rungs = [rung for rung in self.ladder if rung.name in names]
        if self.published is None or len(rungs) < len(set(names)):
            choice = ", ".join(repr(rung.name) for rung in self.ladder) or "none"
            raise InputError(f"the replacements in {self.name} are: {choice}")
        name = " + ".join([self.published.name, *(rung.name for rung in rungs)])
        return self.published.improved(name, self.parameters, *rungs)

    def rungs(self) -> dict[str, "Method"]:
        """Return the ablation: the published method, then one more improvement at a time."""
        names = [rung.name for rung in self.ladder]
        foot = self.published or self
        return {foot.name: foot} | {
            f"+ {name}": self.only(*names[:count]) for count, name in enumerate(names, 1)
        }

    def wants(self, step: str) -> list[inspect.Parameter]:
        """Return what a step asks for by name. A wrapper with ``**`` asks for what it wraps."""
        functions = self.originals[step], *self.replaced.get(step, ())
        return (_known_wants if all(map(is_ours, functions)) else _wants)(*functions)

    def __repr__(self) -> str:
        lines = [f"{self.name}, with the steps"]
        for name, function in self.steps.items():
            own = name_of(function)
            given = ", ".join(arguments_of(self.originals[name]))
            lines.append(f"  {name}({given})" + f", replaced by {own}" * (name in self.replaced))
        return "\n".join(lines)


def _wants(*functions: Step) -> list[inspect.Parameter]:
    """Return the last function's arguments after the ``*``, but for those that the user has set."""
    *wrapped, function = functions
    arguments = signature(function).parameters.values()
    wanted = [a for a in arguments if a.kind is a.KEYWORD_ONLY]
    # The defaults of our own steps are there only so that a step can be called by hand.
    settled = {a.name for a in arguments if a.default is not a.empty and not is_ours(function)}
    inner = inspect.unwrap(function, stop=lambda each: isinstance(each, partial))
    settled |= set(getattr(inner, "keywords", ()))  # those of a partial
    if wrapped and any(a.kind is a.VAR_KEYWORD for a in arguments):
        wanted += _wants(*wrapped)
    return [a for a in wanted if a.name not in settled]


def is_ours(function: Step) -> bool:
    """Say whether a step is wholly iristeach's code. A closure may hold anyone's function."""
    home = getattr(function, "__globals__", {}).get("__name__", "")
    return home.startswith("iristeach.") and not function.__closure__


def steps_of(*functions: Step) -> dict[str, Step]:
    """Name each step after its function."""
    return {function.__name__: function for function in functions}


_known_wants = lru_cache(maxsize=512)(_wants)
_known_signature = lru_cache(maxsize=512)(inspect.signature)


def signature(function: Step) -> inspect.Signature:
    """Return a step's signature. That of a plain function is kept, as looking it up is slow."""
    if isinstance(function, partial):  # once it is given a name, it would hide its own values
        function = partial(function.func, *function.args, **function.keywords)
    return (_known_signature if inspect.isfunction(function) else inspect.signature)(function)


def name_of(function: Step) -> str:
    """Return what to call a function, or an object that is called like one."""
    return getattr(function, "__name__", type(function).__name__)


def arguments_of(function: Step) -> list[str]:
    """Return the names of the arguments that a step is given by position."""
    arguments = signature(function).parameters.values()
    return [a.name for a in arguments if a.kind is a.POSITIONAL_OR_KEYWORD]
