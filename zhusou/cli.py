"""The `zhusou` command: finds its subcommands and turns failures into one plain line."""

import importlib
import os
import pkgutil
from typing import Any

import click

from indexer.base.audit import announce_command, pending_changes
from indexer.base.errors import ZhusouError
from zhusou import commands
from zhusou.terminal import one_line

# NumPy's linear algebra is never used, and its threads would spin as each process starts.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# A module named after a Python keyword ends in an underscore.
_MODULES = {
    found.name.rpartition(".")[2].rstrip("_"): found.name
    for found in pkgutil.walk_packages(commands.__path__, f"{commands.__name__}.")
    if not found.ispkg
}
_SERVICES = ("serve", "worker")  # what these write is not the doing of whoever started them


class Commands(click.Group):
    """Imports a command's module only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = importlib.import_module(_MODULES[cmd_name])
        command: click.Command = module.command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, arguments = super().resolve_command(ctx, args)
        if name and name not in _SERVICES:
            announce_command(name, arguments)
            ctx.call_on_close(pending_changes().clear)
        return name, command, arguments

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (BrokenPipeError, click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except Exception as error:
            if cause := _cause(error):
                raise click.ClickException(one_line(cause)) from error
            raise


def _cause(error: Exception) -> str | None:
    """What to tell the user, or None for a bug, which keeps its traceback."""
    if isinstance(error, ZhusouError):
        return str(error)
    if isinstance(error, OSError):
        cause = error.strerror or str(error)
        return f"{error.filename}: {cause}" if error.filename else cause
    if isinstance(error, UnicodeEncodeError):
        return f"{error.object[:80]!a} cannot be written as {error.encoding}"

    from indexer.store.database import failure_cause

    return failure_cause(error)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="zhusou")
def main() -> None:
    """Zhusou (蛛搜): a search engine for Chinese and English sites."""
