"""The database on a small file system, which only the test's own mount namespace has."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.faults.installation import Installation
from tests.faults.load import UNAVAILABLE

pytestmark = pytest.mark.slow

_MOUNT = 'mount -t tmpfs -o size=300m,mode=700 tmpfs "$0" && echo mounted && read -r line'


@pytest.fixture(scope="module")
def namespace(tmp_path_factory):
    """A folder with a small disk at `data`, and the id of a process that sees the disk."""
    folder = tmp_path_factory.mktemp("disk")
    (folder / "data").mkdir()
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", _MOUNT, folder / "data"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline(), "this test needs user namespaces"
        yield folder, holder.pid


@pytest.fixture(scope="module")
def installation(namespace):
    folder, pid = namespace
    enter = ["nsenter", f"--target={pid}", "--user", "--mount", "--preserve-credentials"]
    with Installation(folder, enter) as installation:
        yield installation


@contextmanager
def filled(namespace, spare_bytes):
    folder, pid = namespace
    ballast = Path(f"/proc/{pid}/root{folder}/data/ballast")
    try:
        with ballast.open("wb") as file:
            for _ in range(100):  # the database may take some of the space first
                with suppress(OSError):
                    size = shutil.disk_usage(ballast).free - spare_bytes
                    os.posix_fallocate(file.fileno(), 0, size)
                    break
        yield
    finally:
        ballast.unlink()


@pytest.mark.parametrize(
    ("work", "spare_bytes"), [("reindex", 200_000), ("import", 50_000), ("crawl", 0)]
)
def test_a_full_disk_is_named_and_nothing_is_lost(installation, namespace, work, spare_bytes):
    arguments = installation.change(work)
    with installation.searching(UNAVAILABLE) as load:
        with filled(namespace, spare_bytes):
            status, said = installation.start(*arguments).finish()
            assert status == 1, said
            assert "No space left on device" in said or "disk is full" in said
            installation.assert_no_orphans()
        load.wait_until_right()
        installation.run(*arguments)
    installation.assert_whole()
