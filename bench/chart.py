"""Times every fourth of the real transposes by size, and draws them beside the peers and a copy."""

# matplotlib is in another environment than the type checker.
# mypy: disable-error-code="import-not-found"

import argparse
import sys
from collections import defaultdict
from pathlib import Path

import phi_kernels

from bench.race import LIMIT, OURS, Row
from bench.run import report, time_cxx, time_python
from bench.transpose_bench import problems
from tools.environment import pip_packages
from tools.shell import ROOT

EVERY, ROUNDS = 4, 2
# The page shows through, so every colour must stand out from both white and black.
INK, BAR = "#7d8590", "#3b8eea"
PEERS = {
    "numpy": ("NumPy", "o", "#d4a017"),
    "torch": ("PyTorch", "^", "#ee4c2c"),
    "onnxruntime": ("ONNX Runtime", "s", "#2ea043"),
    "onednn": ("oneDNN", "D", "#b072e8"),
    "eigen": ("Eigen", "v", "#e86aa6"),
}


def time_shapes() -> dict[str, Row]:
    by_size = sorted(problems(), key=lambda named: named[1].nbytes)
    names = [name for name, _ in by_size[EVERY - 1 :: EVERY]]
    pattern = f"^transpose/({'|'.join(names)})(/|$)"
    rows: dict[str, Row] = defaultdict(Row)
    for _ in range(ROUNDS):
        from_cxx = time_cxx(pattern)
        for row in from_cxx.values():
            del row.seconds[OURS]  # Ours is the call from Python, the slower of the two.
        for name, row in [*from_cxx.items(), *time_python(pattern).items()]:
            for contestant, seconds in row.seconds.items():
                rows[name].record(contestant, row.nbytes, seconds)
    return {name: rows[f"transpose/{name}"] for name in names}


def size_text(nbytes: int) -> str:
    return f"{nbytes / 2**20:.0f} MiB" if nbytes >= 1 << 20 else f"{nbytes / 2**10:.0f} KiB"


def draw(rows: dict[str, Row], paths: list[Path]) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    def speeds(contestant: str) -> list[float]:
        never = float("nan")
        return [row.nbytes / row.seconds.get(contestant, never) / 1e9 for row in rows.values()]

    inked = ("text.color", "axes.labelcolor", "xtick.color", "ytick.color", "grid.color")
    matplotlib.rcParams.update(dict.fromkeys(inked, INK))
    # Text stays text, and a redrawn file differs only in its figures.
    matplotlib.rcParams.update({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "phi"})
    figure = Figure(figsize=(8, 3.9), layout="constrained")
    axes, lines = figure.subplots(), range(len(rows))
    keys = [axes.barh(lines, speeds(OURS), 0.66, color=BAR, alpha=0.55, label="phi-kernels")]
    for peer, (label, marker, colour) in PEERS.items():
        keys += axes.plot(speeds(peer), lines, marker, color=colour, markersize=4.5, label=label)
    keys += axes.plot(speeds(LIMIT), lines, "|", color=INK, ms=12, mew=2, label="plain copy")
    axes.set_yticks(lines, [f"{name}, {size_text(row.nbytes)}" for name, row in rows.items()])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    threads = phi_kernels.get_num_threads()
    axes.set_xlabel(f"GB/s on {threads} threads, for every fourth of the real transposes by size")
    axes.tick_params(length=0)
    axes.grid(axis="x", alpha=0.25)
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
    legend = {"frameon": False, "handletextpad": 0.4, "columnspacing": 1.2}
    figure.legend(handles=keys, loc="outside upper center", ncols=len(keys), **legend)
    for path in paths:
        figure.savefig(path, transparent=True, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench chart", description=__doc__)
    default = [ROOT / "docs/speed.svg"]
    parser.add_argument("paths", nargs="*", type=Path, default=default, help=".svg or .png files")
    paths = parser.parse_args().paths
    sys.path.append(str(pip_packages("chart")))
    rows = time_shapes()
    report("charted", rows)
    draw(rows, paths)


if __name__ == "__main__":
    main()
