"""Imports a framework once, and forks a child for each task."""

import gc
import os
import socket
import sys
from typing import Optional

from .. import frameworks, journal, linux, stacks
from . import cuda, observe, task


def main(folder: str) -> None:
    settings = task.read_task(folder)
    stacks.record_python_and_native(folder)
    framework = frameworks.named(settings["framework"])
    gc.disable()  # one collection after the import does the work of hundreds during it
    try:
        module = task.import_framework(framework)
    except Exception as error:
        task.report(error, "import", framework)
        return
    # This stands only if the process now ends.
    journal.tell(cannot_fork="importing the rest of {} failed".format(framework.title))
    framework.preload(module, settings["abilities"])
    gc.collect()  # a broken extension can crash in a collection, and no child looks at what is frozen
    if hasattr(gc, "freeze"):  # or each child would copy the whole heap, by collecting it again
        gc.freeze()
    gc.enable()
    obstacle = "the import initialised CUDA" if cuda.is_initialised() else framework.fork_obstacle()
    if obstacle:
        journal.tell(cannot_fork=obstacle)
        return
    journal.tell(observed=observe.packages(framework), ready=True)
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET, fileno=settings["socket"]) as supervisor:
        task_folder = _serve(supervisor)
    if task_folder:
        os.setsid()
        linux.become_expendable()
        task.main(task_folder)  # and then a real interpreter exit, which can crash too


def _serve(supervisor: socket.socket) -> Optional[str]:
    """Returns a task's folder in each child, and None in the parent when the supervisor hangs up."""
    for request in iter(lambda: supervisor.recv(8192), b""):
        sys.stdout.flush()
        pid = os.fork()
        if pid == 0:
            return os.fsdecode(request)
        supervisor.send(b"%d" % pid)
        status = os.waitpid(pid, 0)[1]
        supervisor.send(b"%d" % (-os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)))
    return None
