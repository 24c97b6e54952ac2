import importlib.util
import sys

import pytest
from leafcube.core.compiled import compiled


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Compiles and runs a small function as a new process would."""
    monkeypatch.setenv("LEAFCUBE_CACHE", str(tmp_path / "cache"))
    source = tmp_path / "tripling.py"
    source.write_text("def triple(number):\n    return 3 * number\n")
    spec = importlib.util.spec_from_file_location("tripling", source)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    monkeypatch.setitem(sys.modules, "tripling", module)
    return lambda: compiled("int64(int64)")(module.triple)(14)


def test_the_cache_is_used_and_nothing_lands_beside_the_source(run, tmp_path):
    assert run() == 42
    [code] = tmp_path.rglob("*.nbc")
    assert code.is_relative_to(tmp_path / "cache")
    written = code.stat().st_mtime_ns
    assert run() == 42
    assert code.stat().st_mtime_ns == written


@pytest.mark.parametrize("pattern", ["*.nbc", "*.nbi"])
@pytest.mark.parametrize("keep_length", [False, True])
def test_a_damaged_cache_is_rebuilt(run, tmp_path, pattern, keep_length):
    run()
    [file] = tmp_path.rglob(pattern)
    good = file.read_bytes()
    damaged = good[:150] + (bytes(40) + good[190:] if keep_length else b"")
    file.write_bytes(damaged)
    assert run() == 42
    assert file.read_bytes() != damaged


def test_a_cache_that_cannot_be_made_is_done_without(run, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert run() == 42
