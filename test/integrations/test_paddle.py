import subprocess
from pathlib import Path

import phi_kernels
import pytest
from arrays import run_python

pytestmark = [pytest.mark.full, pytest.mark.integration, pytest.mark.usefixtures("frameworks")]


def test_graphs_gradients_and_the_predictor_match_stock(tmp_path):
    """A development build must load first. The wheel's tests try both orders."""
    code = f"import phi_kernels, paddle_checks; paddle_checks.main({str(tmp_path / 'model')!r})"
    assert run_python(code, cwd=Path(__file__).parent).endswith("all agree")


def test_an_untested_version_is_refused():
    code = """
        import phi_kernels, paddle, pytest
        paddle.__version__ = "3.99.0"
        with pytest.raises(RuntimeError) as refusal:
            phi_kernels.paddle.enable()
        print(refusal.value)
    """
    assert "3.99.0" in run_python(code)


def exported(libraries):
    listing = subprocess.check_output(["nm", "-DP", "--defined-only", *libraries], text=True)
    return {line.split()[0] for line in listing.splitlines() if line}


def test_no_symbol_of_ours_is_one_of_paddles(frameworks):
    paddle = Path(frameworks, "paddle")
    theirs = exported([*paddle.glob("libs/lib[pc][ho]*.so"), paddle / "base/libpaddle.so"])
    ours = exported(Path(phi_kernels._core.__file__).parents[2].glob("lib/libphi_kernels*.so"))
    # Both instantiate templates of the standard library, which are the same code.
    named_phi = {symbol for symbol in ours if "3phi" in symbol or symbol.startswith("phi_")}
    assert "phi_transpose" in named_phi
    assert not named_phi & theirs
