"""Sets up, builds, tests and benchmarks phi-kernels. Each verb installs what it needs."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from tools import bench, fuzz, gpu, lint, wheel
from tools.build import build, product_env, toolchain_env
from tools.shell import run


def demo(args: argparse.Namespace) -> None:
    run([build("demo") / "bin/phi-kernels", "demo"])


def build_targets(args: argparse.Namespace) -> None:
    build(args.preset, args.targets)


def test(args: argparse.Namespace) -> None:
    if args.sanitize == "thread":
        run([build("tsan", ["threads_test"]) / "bin/threads_test"])
        return
    folder = build("sanitize" if args.sanitize else "release")
    labels = [] if args.full else ["--label-exclude", "full"]
    run(["ctest", "--test-dir", folder, "--output-on-failure", "-j2", *labels], toolchain_env())
    if not args.sanitize:
        marks = [] if args.full else ["-m", "not full"]
        run(["python", "-m", "pytest", *marks], product_env(folder))


def execute(args: argparse.Namespace) -> None:
    env = product_env(build("release", ["product"]))
    try:
        os.execvpe(args.command, [args.command, *args.arguments], env)
    except OSError as error:
        sys.exit(f"dev: cannot run {args.command}: {error.strerror}")


def check_style(args: argparse.Namespace) -> None:
    lint.lint(args.paths)


def reformat(args: argparse.Namespace) -> None:
    lint.reformat()


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev", description=__doc__)
    verbs = parser.add_subparsers(required=True, metavar="VERB")

    verb = verbs.add_parser("demo", help="transpose built-in tensors, beside Eigen and oneDNN")
    verb.set_defaults(action=demo)

    verb = verbs.add_parser("build", help="build everything, or some targets")
    verb.add_argument("targets", nargs="*")
    presets = ["demo", "release", "sanitize", "tsan"]
    verb.add_argument("--preset", default="release", choices=presets)
    verb.set_defaults(action=build_targets)

    verb = verbs.add_parser("test", help="run the C++ and Python tests")
    verb.add_argument("--full", action="store_true", help="add the slow tests")
    verb.add_argument(
        "--sanitize",
        nargs="?",
        const="address",
        choices=["address", "thread"],
        help="C++ only: all tests under ASan and UBSan, or those of concurrent use under TSan",
    )
    verb.set_defaults(action=test)

    verb = verbs.add_parser("lint", help="run clang-format, clang-tidy, ruff and mypy")
    verb.add_argument("paths", nargs="*", type=Path, help="limit clang-tidy to these")
    verb.set_defaults(action=check_style)

    verb = verbs.add_parser("format", help="reformat the code")
    verb.set_defaults(action=reformat)

    verb = verbs.add_parser("exec", help="run a command with the release build at hand")
    verb.add_argument("command")
    verb.add_argument("arguments", nargs=argparse.REMAINDER)
    verb.set_defaults(action=execute)

    for module in (bench, fuzz, gpu, wheel):
        module.add_verbs(verbs.add_parser)

    args = parser.parse_args()
    args.action(args)
    return 0
