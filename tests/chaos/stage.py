"""The stand-ins, and a server that is started again each time that it dies."""

import json
import multiprocessing
import os
import signal
import socket
import sqlite3
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import count

from bot.simulator.github import GitHub
from bot.simulator.model import MessagesApi
from tests.chaos import launcher
from tests.chaos.stories import turn_of
from tests.support.cast import FILES
from tests.support.feature import PROJECT

STUCK_AFTER_SECONDS = 90
MAX_SECONDS_OF_A_STORY = 900
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([launcher.__name__, *launcher.SLOW_IMPORTS])


class Stage(ExitStack):
    """`fate` gives each process its doom, from the journal so far. `dice` picks the aftermath."""

    def __init__(self, folder, fate, dice, odds_of_loss=0.25):
        super().__init__()
        self.folder, self._fate, self._dice = folder, fate, dice
        self._home, self._journal = folder / "home", folder / "journal"
        self.log = folder / "server.log"
        self.questions, self._numbers = {}, count()
        self._odds_of_loss = odds_of_loss
        self._lives = 0
        self._deadline = time.monotonic() + MAX_SECONDS_OF_A_STORY

    def __enter__(self):
        self.folder.mkdir()
        self._journal.touch()
        self.api = self.enter_context(MessagesApi())
        self.hub = self.enter_context(GitHub(self.folder / "github"))
        self.repo = self.hub.create_repository("acme/shop", FILES)
        self.maintainer = self.repo.person("maintainer")
        self.maintainer.pushes("main", PROJECT)
        self._first_delivery = len(self.hub.deliveries)
        # Bound but not listening, so the port stays ours while no server is up.
        reserved = self.enter_context(socket.socket())
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        self._port = reserved.getsockname()[1]
        self.hub.webhook_url = f"http://127.0.0.1:{self._port}/webhook"
        self._start()
        self.callback(self._stop)
        return self

    def answer(self, reply, *cues):
        """Each reply carries a number. `questions` names its request, alike in any run."""

        def answering(request):
            number = next(self._numbers)
            self.questions[number] = f"{' '.join(cues)}, turn {turn_of(request)}"
            turn = reply(request) if callable(reply) else reply
            return replace(turn, content=(f"Reply {number}.", *turn.content))

        return self.api.script(*cues).always(answering)

    def command(self, place, words):
        self.maintainer.comments(place, f"/gatecrew {words}")
        self.settle()

    def noted(self, kind):
        entries = map(json.loads, self._journal.read_text().split("\n")[:-1])
        return [details for each, *details in entries if each == kind]

    def query(self, text):
        address = f"{(self._home / 'gatecrew.db').as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, uri=True, timeout=30)) as database:
            return database.execute(text).fetchall()

    @property
    def unfinished_jobs(self):
        return self.query(
            "SELECT name, status FROM workflow_status WHERE status != 'SUCCESS'"
            " AND NOT (name = 'deadline' AND status = 'DELAYED')"
        )

    @property
    def unacknowledged(self):
        sent = self.hub.deliveries[self._first_delivery :]
        taken = {each.guid for each in sent if each.status and each.status < 300}
        return list({each.guid: each for each in sent if each.guid not in taken}.values())

    def settle(self):
        """Until all is done, or nothing has happened for too long, which the audit then finds."""
        size, moved_at = 0, time.monotonic()
        while time.monotonic() - moved_at < STUCK_AFTER_SECONDS:
            assert time.monotonic() < self._deadline, f"It does not end. See {self.folder}."
            time.sleep(0.05)
            if not self._server.is_alive():
                self._restart()
            elif self._is_listening() and self._is_at_rest():
                return
            if size != (size := self._journal.stat().st_size):
                moved_at = time.monotonic()

    def _is_listening(self):
        return self.log.exists() and b"Taking webhooks" in self.log.read_bytes()[self._log_start :]

    def _is_at_rest(self):
        sent = len(self.hub.deliveries)
        self.hub.flush()
        for delivery in self.unacknowledged:
            self.hub.redeliver(delivery)
        statuses = {status for _, status in self.unfinished_jobs}
        return not statuses & {"ENQUEUED", "PENDING", "DELAYED"} and sent == len(
            self.hub.deliveries
        )

    def _start(self):
        doom = self._fate(self)
        doom.with_children = self._dice.random() < 0.5
        self._log_start = self.log.stat().st_size if self.log.exists() else 0
        arguments = (self._environment(), self._port, doom, self._journal, self.log)
        self._server = _FORKS.Process(target=launcher.serve, args=arguments)
        self._server.start()
        self._lives += 1

    def _restart(self):
        assert self._server.exitcode == -signal.SIGKILL, self.log.read_text()[-3000:]
        self._server.close()
        workspaces = self._home / "repositories"
        if self._dice.random() < self._odds_of_loss and workspaces.exists():
            workspaces.rename(self.folder / f"lost-{self._lives}")
        self._start()

    def _stop(self):
        self._server.kill()
        self._server.join()

    def _environment(self):
        # A call that is cut short stays booked at its worst case, and here very many are.
        budgets = {f"GATECREW_{cap}_BUDGET": "10000" for cap in ("REVIEW", "FEATURE", "DAILY")}
        return {
            **os.environ,
            **budgets,
            "ANTHROPIC_API_KEY": self.api.key,
            "ANTHROPIC_BASE_URL": self.api.url,
            "GATECREW_APP_ID": str(self.hub.app_id),
            "GATECREW_PRIVATE_KEY": self.hub.private_key,
            "GATECREW_WEBHOOK_SECRET": self.hub.webhook_secret,
            "GATECREW_GITHUB_URL": self.hub.url,
            "GATECREW_HOME": str(self._home),
            "GATECREW_QUIET_SECONDS": "0",
        }
