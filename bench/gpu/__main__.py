"""Times the GPU back end beside PyTorch, and checks its results."""

import argparse
import sys

import torch

from bench.gpu import calls, convolutions, moves, transforms, transposes

parser = argparse.ArgumentParser(prog="python -m bench.gpu", description=__doc__)
parser.add_argument("filter", nargs="?", default=".", help="a regular expression for the cases")
parser.add_argument("--seed", type=int, default=1, help="of the random shapes")
parser.add_argument("--compile", action="store_true", help="time torch.compile too, which is slow")
args = parser.parse_args()
if not torch.cuda.is_available():
    sys.exit("this PyTorch sees no GPU")
print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
tables = {
    "real": transposes.real(),
    "random": transposes.random(args.seed),
    "view": transposes.views(),
    "transform": transforms.transforms(),
}
for title, table in tables.items():
    moves.report(title, table, args.filter, args.compile)
calls.report(args.filter)
convolutions.report(args.filter)
