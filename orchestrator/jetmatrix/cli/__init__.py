"""The `jetmatrix` command: the only place that exits. A command's module is imported when it is called."""

import gc
import importlib
import sys
from typing import NoReturn

import click

from jetmatrix import __version__
from jetmatrix.cli.streams import replace_stream
from jetmatrix.errors import ExitStatus, JetmatrixError, nearest
from jetmatrix.signals import signals_interrupt

# Each name is a module here whose `command` returns an ExitStatus.
_COMMANDS = {
    "init": "Write a matrix.yaml for this machine.",
    "doctor": "Check this host, and say how to fix it.",
    "catalog": "Show what a board can run.",
    "checks": "List the built-in checks.",
    "plan": "List the cells, and where each can run.",
    "render": "Write each cell's Dockerfile.",
    "build": "Build each cell's image.",
    "run": "Build the cells, run their checks and report.",
    "shell": "Open a shell in a cell.",
    "explain": "Name the cause of the failure in a log.",
    "fix": "Find a remedy for each failed cell, and prove it.",
    "bisect": "Find the first release of a package that breaks a cell.",
    "export": "Write the stack that a cell passed with, for plain Docker.",
    "report": "Make tables from the stored runs.",
    "diff": "Compare two runs.",
    "compare": "Show cells side by side: accuracy, speed and memory.",
    "accept": "Take a slower time as a cell's new level.",
    "merge": "Join runs and JUnit files into one run.",
    "nodes": "List or label the nodes of a Kubernetes cluster.",
    "bases": "Make base images for a lab with no registry.",
    "clean": "Remove the images and environments that jetmatrix built.",
    "support": "Gather what a bug report needs into one archive.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"jetmatrix.cli.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS and not (args[0].startswith("-") or ctx.resilient_parsing):
            ctx.fail(f"No such command '{args[0]}'. {nearest(args[0], _COMMANDS, 'commands')}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="jetmatrix")
def jetmatrix() -> None:
    """Test deep learning stacks for NVIDIA Jetson in containers, and learn why one fails."""
    if not gc.isenabled():
        gc.freeze()  # modules are never garbage, and searching them took a fifth of a command's own time
        gc.enable()


def invoke(arguments: list[str] | None = None) -> int:
    """Runs one command line, and returns its exit status."""
    try:
        with signals_interrupt():
            return int(jetmatrix.main(arguments, prog_name="jetmatrix", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return ExitStatus.BAD_INPUT
    except JetmatrixError as error:
        click.echo(f"error: {error}", err=True)
        return error.exit_status
    except (click.Abort, KeyboardInterrupt):
        click.echo("interrupted", err=True)
        return ExitStatus.INTERRUPTED
    except Exception:
        # Python's own status for this is 1, which here means that a stack is broken.
        import traceback

        traceback.print_exc()
        click.echo("error: this is a bug in jetmatrix, and says nothing about your stack", err=True)
        return ExitStatus.INCOMPLETE


def main() -> NoReturn:
    gc.disable()  # until the command's modules are imported
    output = replace_stream("stdout", 1)
    replace_stream("stderr", 2)
    status = invoke()
    sys.stdout.flush()
    if output.has_dropped and status == ExitStatus.OK and sys.argv[1:2] not in (["run"], ["build"]):
        status = ExitStatus.INCOMPLETE  # what it prints is its product
    sys.exit(status)
