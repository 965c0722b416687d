"""Running PostgreSQL's programs, which refuse to run as root.

Root runs them in a user namespace, where it goes by another number and keeps its files. Where
namespaces are refused, as in Docker, they run as `nobody` and reach the data by an inherited
descriptor; bundled programs that `nobody` cannot read are copied. No folder is opened to others.
"""

import ctypes
import os
import pwd
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from indexer.store.embedded.programs import Programs

_CLONE_NEWUSER = 0x10000000
# A group with no members, which keeps other processes of `nobody` out of the server's /proc entry.
_PRIVATE_GROUP = 65531


@dataclass(frozen=True)
class Account:
    """Who runs the programs."""

    programs: Programs
    become: Callable[[], None] | None = None  # called in the child, before it runs a program
    owner: tuple[int, int] | None = None  # user and group, if the files cannot stay ours

    def hand_over(self, cluster: Path) -> tuple[str, tuple[int, ...]]:
        """The path by which the programs reach the cluster, and the descriptors that it needs."""
        user, group = self.owner or (os.geteuid(), os.getegid())
        if cluster.stat().st_uid != user:
            for path in [*cluster.rglob("*"), cluster]:
                os.lchown(path, user, group)
        if self.owner is None:
            return str(cluster), ()
        descriptor = os.open(cluster, os.O_RDONLY | os.O_DIRECTORY)
        return f"/proc/self/fd/{descriptor}", (descriptor,)

    def start(
        self, program: str, cluster: Path, *arguments: str, hold: int, **streams: Any
    ) -> subprocess.Popen[bytes]:
        """Start a program on the cluster; it and its children keep the descriptor `hold` open."""
        data, descriptors = self.hand_over(cluster)
        return subprocess.Popen(
            [self.programs.folder / program, *arguments],
            env={"PGDATA": data, "LC_ALL": "C", "TZ": "UTC"},
            cwd="/",
            pass_fds=(hold, *descriptors),
            preexec_fn=self.become,
            **streams,
        )


@contextmanager
def unprivileged_account(programs: Programs, folder: Path) -> Iterator[Account | None]:
    """An account that is not root, can run the programs and can keep data in the folder."""
    if os.geteuid() != 0:
        yield Account(programs)
    # In a namespace, root loses its way into the private folders of other users.
    elif _can_run(programs, _enter_namespace, folder):
        yield Account(programs, _enter_namespace)
    else:
        owner = pwd.getpwnam("nobody").pw_uid, _PRIVATE_GROUP
        become = partial(_switch_to, *owner)
        if _can_run(programs, become):
            yield Account(programs, become, owner)
        elif programs.is_bundled:
            with tempfile.TemporaryDirectory(prefix="zhusou-postgres-", dir="/var/tmp") as shared:
                copy = programs._replace(folder=_copy(programs.folder, Path(shared)))
                yield Account(copy, become, owner)
        else:
            yield None


def _enter_namespace() -> None:
    user, group = pwd.getpwnam("nobody").pw_uid, os.getegid()
    if ctypes.CDLL(None).unshare(_CLONE_NEWUSER) != 0:
        raise PermissionError("user namespaces are refused")
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} 0 1")
    Path("/proc/self/gid_map").write_text(f"{_PRIVATE_GROUP} {group} 1")


def _can_run(programs: Programs, become: Callable[[], None], writing: Path | str = "") -> bool:
    test = 'test -x "$0" && { test -z "$1" || test -w "$1"; }'
    probe: list[Path | str] = ["/bin/sh", "-c", test, programs.folder / "postgres", writing]
    try:
        return subprocess.call(probe, preexec_fn=become) == 0
    except subprocess.SubprocessError:
        return False


def _switch_to(user: int, group: int) -> None:
    os.setgroups([])
    os.setgid(group)
    os.setuid(user)


def _copy(programs: Path, target: Path) -> Path:
    """Copy the installation and the wheel's libraries, which it finds by a relative path."""
    site = programs.parents[2]
    for source in (programs.parent, site / f"{programs.parents[1].name}.libs"):
        unneeded = shutil.ignore_patterns("include", "pg_*dump*", "*.a")
        shutil.copytree(source, target / source.relative_to(site), ignore=unneeded)
    for path in [*target.rglob("*"), target]:
        path.chmod(0o755)
    return target / programs.relative_to(site)
