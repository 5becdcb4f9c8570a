"""./dev bench"""

from __future__ import annotations

from argparse import ArgumentParser
from collections.abc import Callable


def add_verbs(add_verb: Callable[..., ArgumentParser]) -> None:
    pass
