"""Times the GPU back end beside PyTorch, and checks its results. Targets are in brackets."""

import argparse
import sys

import torch

from bench.gpu import convolutions, transposes

parser = argparse.ArgumentParser(prog="python -m bench.gpu", description=__doc__)
parser.add_argument("filter", nargs="?", default=".", help="a regular expression for the cases")
pattern = parser.parse_args().filter
if not torch.cuda.is_available():
    sys.exit("this PyTorch sees no GPU")
print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
transposes.report(pattern)
convolutions.report(pattern)
