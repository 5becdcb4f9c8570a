"""Runs code in a process with little memory and time."""

from arrays import run_python

# The caps count from when the libraries are loaded, whatever those map.
PROLOGUE = """
import resource, numpy as np, phi_kernels as pk
pk.set_num_threads(2)
pk.Model, pk.transpose(np.zeros((1000, 1000)))
mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (mapped + ({megabytes} << 20), resource.RLIM_INFINITY))
seconds = int(sum(resource.getrusage(resource.RUSAGE_SELF)[:2])) + 1 + {seconds}
resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
"""


def run_capped(code, megabytes=256, seconds=5):
    """`seconds` counts processor time, which a busy machine does not add to."""
    return run_python(PROLOGUE.format(megabytes=megabytes, seconds=seconds) + code)


def refusal(call, **caps):
    """The type and the message of what the expression `call` raises."""
    code = f"try: {call}\nexcept Exception as error: print(f'{{type(error).__name__}}: {{error}}')"
    return run_capped(code, **caps)
