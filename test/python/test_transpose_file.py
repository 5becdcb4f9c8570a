import errno
import itertools
import os
import pty
import resource
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import phi_kernels as pk
import pytest
from arrays import DTYPES, assert_same, command, random_array, run_python


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("out.npy").write_text("precious")


def assert_nothing_changed():
    assert sorted(os.listdir()) == ["in.npy", "out.npy"]
    assert Path("out.npy").read_text() == "precious"


def save_zeros(shape):
    """A sparse file, which costs no time to make."""
    np.lib.format.open_memmap("in.npy", "w+", "u1", shape)


@pytest.mark.filterwarnings("ignore:Stored array in format")
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_any_dtype_in_many_tiles(dtype):
    np.save("in.npy", random_array((61, 7, 43), dtype))
    assert pk.transpose_file("in.npy", Path("out.npy"), max_memory=4096) is None
    assert_same(np.load("out.npy"), np.load("in.npy").T)


@pytest.mark.parametrize(("source", "target"), ["CC", "CF", "FC", "FF"])
def test_any_permutation_and_order(source, target):
    x = random_array((53, 1, 3, 67), "i2").copy(source)
    np.save("in.npy", x)
    for perm in list(itertools.permutations("0123"))[::2]:
        os.remove("out.npy")
        options = ["--perm", ",".join(perm), "--order", target, "--max-memory", "8K"]
        command("transpose", "in.npy", "out.npy", *options)
        assert np.load("out.npy").flags[target]
        assert_same(np.load("out.npy"), x.transpose(*map(int, perm)))


@pytest.mark.parametrize("cap", [None, "1.5 MiB", "20mb"])
def test_a_file_onto_itself(cap):
    x = random_array((3001, 1031, 3))
    np.save("in.npy", x)
    pk.transpose_file("in.npy", "in.npy", (1, -1, 0), max_memory=cap)
    assert_same(np.load("in.npy"), x.transpose(1, 2, 0))


def test_onednn_transposes_the_tiles():
    x = random_array((31, 37, 41))
    np.save("in.npy", x)
    command("transpose", "in.npy", "out.npy", "--backend", "onednn", "--max-memory", "32K")
    assert_same(np.load("out.npy"), x.T)


def test_the_command_stays_within_the_cap():
    save_zeros((12007, 11003))
    # A child's peak starts from its parent's, so the parent must be small.
    peak = run_python("""
        import resource, subprocess
        subprocess.run("phi-kernels transpose in.npy new.npy --max-memory 40M".split(), check=True)
        print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
    """)
    assert 20 << 10 < int(peak) <= 40 << 10
    os.remove("new.npy")


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"max_memory": 0}, ValueError, "at least 4096"),
        ({"max_memory": "lots"}, ValueError, "'lots' is not a size"),
        ({"max_memory": [1]}, TypeError, "max_memory"),
        ({"perm": (0, 0)}, ValueError, "axis 0 is repeated"),
        ({"perm": ()}, ValueError, "0 axes"),
        ({"src": "none.npy"}, FileNotFoundError, "none.npy"),
        ({"src": "out.npy"}, ValueError, "not a .npy"),
    ],
)
def test_refusals(options, error, cause):
    save_zeros((2, 3))
    with pytest.raises(error, match=cause):
        pk.transpose_file(**{"src": "in.npy", "dst": "out.npy", **options})
    assert_nothing_changed()


@pytest.mark.parametrize("size", ["", "0", "-1M", "M", "1X", "1Mx", "nan", "inf", "1e30"])
def test_a_bad_cap_is_wrong_usage(size):
    save_zeros((2, 3))
    assert "--max-memory" in command(
        "transpose", "in.npy", "out.npy", "--max-memory", size, status=2
    )
    assert_nothing_changed()


def test_no_room_for_the_output():
    save_zeros((300, 400))
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100000, before[1]))
    try:
        with pytest.raises(OSError, match=r"out\.npy") as raised:
            pk.transpose_file("in.npy", "out.npy", max_memory="16K")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert raised.value.errno == errno.EFBIG
    assert_nothing_changed()


def has_begun_to_write(process):
    """Python may first write a few cached modules, but in far fewer calls."""
    assert process.poll() is None
    counts = Path(f"/proc/{process.pid}/io").read_text().split()
    return int(counts[counts.index("syscw:") + 1]) > 2000


# With so small a cap, both take many seconds.
SLOW_JOBS = {
    "command": ["phi-kernels", "transpose", "in.npy", "out.npy", "--max-memory=4K"],
    "python": [
        sys.executable,
        "-c",
        "import phi_kernels as pk; pk.transpose_file('in.npy', 'out.npy', max_memory=4096)",
    ],
}


@pytest.mark.parametrize("job", SLOW_JOBS)
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_an_interrupt_leaves_the_old_output(job, number):
    save_zeros((16000, 16000))

    def heed_interrupts():  # A job in the background of a shell inherits SIG_IGN.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(SLOW_JOBS[job], preexec_fn=heed_interrupts) as process:
        while not has_begun_to_write(process):
            os.sched_yield()
        process.send_signal(number)
    assert process.returncode == -number
    assert_nothing_changed()


def test_a_terminal_shows_progress():
    save_zeros((300, 400))
    screen, terminal = pty.openpty()
    words = ["phi-kernels", "transpose", "in.npy", "out.npy", "--max-memory=64K"]
    subprocess.run(words, stderr=terminal, check=True)
    shown = ""
    while "\n" not in shown:
        shown += os.read(screen, 4096).decode()
    os.close(screen)
    os.close(terminal)
    assert " 0%" in shown and "100%" in shown and shown.count("%") > 4
