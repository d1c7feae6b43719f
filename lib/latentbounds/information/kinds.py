"""The two kinds of distribution that are held whole, and that every method takes."""

from types import UnionType
from typing import TypeVar

from latentbounds.information.discrete import Discrete
from latentbounds.information.gaussian import Gaussian
from latentbounds.information.joint import Joint

Kind = TypeVar("Kind", Gaussian, Discrete)


def check_kind(joint: object, kinds: type[Joint] | UnionType = Gaussian | Discrete) -> None:
    """Refuse anything else. With ``kinds=Joint``, the die of the examples passes too."""
    if not isinstance(joint, kinds):
        raise ValueError(f"joint must be a Gaussian or a Discrete, not a {type(joint).__name__}")
