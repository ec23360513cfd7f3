"""The learned method: one small network finds eyes, and two more label their pixels."""

from iristeach.cnn.finding import find_eyes
from iristeach.cnn.method import CNN, CnnParameters
from iristeach.cnn.network import load_model

__all__ = ["CNN", "CnnParameters", "find_eyes", "load_model"]
