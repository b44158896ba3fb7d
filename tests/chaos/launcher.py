"""The real `gatecrew serve`, in a process that kills itself where it is told to.

The product has no hooks for this. Its calls to DBOS and to GitHub are wrapped from outside.
"""

import json
import multiprocessing
import os
import re
import signal
import threading
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urlsplit

import requests
from dbos import DBOS, DBOSClient

from bot.cli.main import app
from bot.workspace.remote import Remote

# The command imports these late, and they take most of a start. So they come before the forks.
SLOW_IMPORTS = ["bot.cli.serve", "bot.model.client", "anthropic.resources.messages", "httpcore2"]


@dataclass
class Doom:
    """Where one process is to die. By default it is not."""

    boundaries: str | None = None
    """At the first that this pattern matches, unless it has had its `visits` or this one."""
    visits: int = 1
    visited: set = field(default_factory=set)
    """As (boundary, place), where a place is one step of one job, or a pushed commit."""
    steps: int | None = None
    """Or `seconds` after beginning this many steps."""
    seconds: float = 0
    with_children: bool = False
    """As when a container ends. Otherwise git is left running."""

    def falls_at(self, boundary, place):
        if self.boundaries is None or not re.match(self.boundaries, boundary):
            return False
        places = [where for each, where in self.visited if each == boundary]
        return place not in places and len(places) < self.visits


class Watcher:
    def __init__(self, doom, journal):
        self._doom = doom
        self._journal = os.open(journal, os.O_WRONLY | os.O_APPEND)
        self._steps = 0
        self._pushed = ""
        self._lock = threading.RLock()

    def note(self, kind, *details):
        with self._lock:
            os.write(self._journal, f"{json.dumps([kind, *details])}\n".encode())

    def die(self, boundary, place):
        with self._lock:
            self.note("killed", boundary, place)
            (os.killpg if self._doom.with_children else os.kill)(os.getpid(), signal.SIGKILL)

    def reach(self, boundary):
        # A new job repeats an interrupted push, and to kill that too would never end.
        is_push = boundary == "after step push"
        place = self._pushed if is_push else f"{DBOS.workflow_id} {DBOS.step_id}"
        self.note("reached", boundary)
        if self._doom.falls_at(boundary, place):
            self.die(boundary, place)

    def around(self, name, action):
        self.reach(f"before {name}")
        result = action()
        self.reach(f"after {name}")
        return result

    def run_step(self, real, options, action):
        """DBOS calls the action only if it has no checkpoint, and makes one when it returns."""
        name, call = options["name"], os.urandom(8).hex()

        def watched():
            with self._lock:
                self._steps += 1
                if self._steps == self._doom.steps:
                    threading.Timer(self._doom.seconds, self.die, ["at random", name]).start()
            if name == "model":
                self.note("asked", call)
            return action()

        outcome = real(options, partial(self.around, f"step {name}", watched))
        if name == "model":
            self.note("kept", call, re.findall(r"Reply (\d+)\.", json.dumps(outcome)))
        return outcome

    def advance(self, real, remote, branch, old, new):
        self._pushed = new
        return real(remote, branch, old, new)

    def send(self, real, session, request, **options):
        response = real(session, request, **options)
        if request.method != "GET":
            path = re.sub(r"/\d+", "/N", urlsplit(request.url).path)
            self.reach(f"after {request.method} {path}")
        return response

    def wrap(self, owner, attribute, name):
        real = getattr(owner, attribute)

        def wrapped(*arguments, **options):
            caller = "a job" if DBOS.workflow_id else "a webhook"
            return self.around(f"{name} for {caller}", partial(real, *arguments, **options))

        setattr(owner, attribute, wrapped)

    def install(self):
        DBOS.run_step = partial(self.run_step, DBOS.run_step)
        advance = Remote.advance
        Remote.advance = lambda *arguments: self.advance(advance, *arguments)
        self.wrap(DBOS, "start_workflow", "starting an agent")
        self.wrap(DBOSClient, "enqueue_in_transaction", "enqueueing")
        self.wrap(DBOS, "wake_queue", "waking a queue")  # committed, but not yet acknowledged
        send = partial(self.send, requests.Session.send)
        requests.Session.send = lambda *arguments, **options: send(*arguments, **options)


def _end_with_the_test():
    multiprocessing.parent_process().join()
    os.killpg(os.getpid(), signal.SIGKILL)


def serve(environment, port, doom, journal, log):
    os.setsid()
    threading.Thread(target=_end_with_the_test, daemon=True).start()
    os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT), 2)
    os.environ.clear()
    os.environ.update(environment)
    Watcher(doom, journal).install()
    app(["serve", "--host", "127.0.0.1", "--port", str(port)])
