import os
import shutil
import stat

import pytest

from udlite import UsageError
from udlite.catalog import model_path
from udlite.files import replacing, replacing_model


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs /proc")
@pytest.mark.parametrize("name", ["/dev/fd/{}", "/proc/self/fd/{}", "/proc/thread-self/fd/{}"])
@pytest.mark.parametrize("mode", ["wb", "ab"])
def test_a_descriptor_is_written_where_it_stands(tmp_path, name, mode):
    with open(tmp_path / "log", mode, buffering=0) as log:
        (tmp_path / "link").symlink_to(name.format(log.fileno()))
        log.write(b"1")
        for path in name.format(log.fileno()), tmp_path / "link":
            with replacing(path) as file:
                file.write(b"2")
        log.write(b"3")
    assert (tmp_path / "log").read_bytes() == b"1223"


def test_a_link_stays_and_its_file_keeps_its_mode(tmp_path):
    (tmp_path / "file").touch(0o600)
    (tmp_path / "link").symlink_to("file")
    with replacing(tmp_path / "link") as file:
        file.write(b"new")
    assert (tmp_path / "file").read_bytes() == b"new"
    assert stat.S_IMODE((tmp_path / "file").stat().st_mode) == 0o600


def test_a_write_protected_file_is_not_replaced(tmp_path, monkeypatch):
    (tmp_path / "gold").write_text("kept")
    monkeypatch.setattr(os, "access", lambda *_: False)  # no mode would stop a superuser
    with pytest.raises(PermissionError), replacing(tmp_path / "gold"):
        pass
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


def test_a_model_replaces_only_a_model(tmp_path):
    model, empty = shutil.copy(model_path("en"), tmp_path / "model"), tmp_path / "empty"
    empty.touch()
    with pytest.raises(UsageError, match="already exists"), replacing_model(model, is_default=True):
        pytest.fail("training began")
    for path in model, empty:
        with replacing_model(path) as file:
            file.write(b"new")
        assert path.read_bytes() == b"new"
    for path in model, shutil.make_archive(tmp_path / "archive", "zip", tmp_path, "empty"):
        with pytest.raises(UsageError, match="not a udlite model"), replacing_model(path):
            pytest.fail("training began")


def test_a_file_that_comes_during_training_is_kept(tmp_path):
    with pytest.raises(UsageError), replacing_model(tmp_path / "model"):
        (tmp_path / "model").write_text("kept")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]
