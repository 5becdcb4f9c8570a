"""./dev bench"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from tools.build import build, product_env
from tools.models import bench_models
from tools.shell import run


def bench(args: Namespace) -> None:
    folder = build("release", ["product", "phi_bench"])
    if not args.filter.startswith("models"):
        run(["python", "-m", "bench.run", "--", args.filter], product_env(folder))
    bench_models(args.filter)


def add_verbs(add_verb: Callable[..., ArgumentParser]) -> None:
    verb = add_verb("bench", help="time the library beside its peers")
    verb.add_argument("filter", nargs="?", default=".", help="a regular expression for the cases")
    verb.set_defaults(action=bench)
