"""./dev bench"""

from __future__ import annotations

import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from collections.abc import Callable

from tools.build import build, product_env
from tools.models import bench_models
from tools.shell import run

# Each is a module of bench/ with options of its own, and the target that it needs.
PROGRAMS = {"sweep": "phi_sweep", "chart": "phi_bench"}


def bench(args: Namespace) -> None:
    if args.filter in PROGRAMS:
        folder = build("release", ["product", PROGRAMS[args.filter]])
        run(["python", "-m", f"bench.{args.filter}", *args.options], product_env(folder))
        return
    if args.options:
        sys.exit(f"dev: bench takes one filter, so {args.options[0]!r} is one argument too many")
    folder = build("release", ["product", "phi_bench"])
    if not args.filter.startswith("models"):
        run(["python", "-m", "bench.run", "--", args.filter], product_env(folder))
    bench_models(args.filter)


def add_verbs(add_verb: Callable[..., ArgumentParser]) -> None:
    verb = add_verb("bench", help="time the library beside its peers")
    verb.add_argument(
        "filter",
        nargs="?",
        default=".",
        help="a regular expression for the listed cases; `sweep`, which draws random ones; or "
        "`chart`, which draws docs/speed.svg",
    )
    verb.add_argument("options", nargs=REMAINDER, help="of `sweep` or `chart`; each has a --help")
    verb.set_defaults(action=bench)
