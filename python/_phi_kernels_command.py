"""The wheel's `phi-kernels` script. It lies outside the package so as not to import NumPy."""

import os
import signal
import sys


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that is inherited.
    program = os.path.join(os.path.dirname(__file__), "phi_kernels", "bin", "phi-kernels")
    os.execv(program, ["phi-kernels", *sys.argv[1:]])
