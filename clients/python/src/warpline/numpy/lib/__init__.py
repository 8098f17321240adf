"""The parts of `numpy.lib` that scripts use."""

from .._core import missing
from . import stride_tricks

__all__ = ["stride_tricks"]
__getattr__ = missing(__name__)
