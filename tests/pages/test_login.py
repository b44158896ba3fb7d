import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from urllib.parse import parse_qs, urljoin, urlsplit

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pydantic import SecretStr

from bot.cli.password import password_of
from bot.cli.settings import Settings
from bot.core.errors import GatecrewError
from bot.core.guessing import FREE_GUESSES, after_wrong_guess, seconds_to_wait
from bot.core.text import printable
from bot.server.pages.crowding import PAGE_THREADS
from bot.server.pages.login import COOKIE, own_path
from bot.store import logins
from bot.store.overview import Overview
from tests.support.visitor import Visitor, password_in
from tests.support.world import wait_until

CHOSEN = "seven plums & a pêra"


def test_a_password_is_generated_once_and_told_to_no_one(tmp_path, caplog):
    settings = Settings.model_construct(home=tmp_path / "home")
    with caplog.at_level(logging.INFO), ThreadPoolExecutor(4) as pool:
        (password,) = set(pool.map(password_of, [settings] * 8))

    (file,) = settings.home.iterdir()
    assert (file.read_text().strip(), file.stat().st_mode & 0o777) == (password, 0o600)
    assert str(file) in caplog.text
    assert password not in caplog.text + printable(f"It is {password}")
    file.write_text("\n")
    with pytest.raises(GatecrewError, match="is empty"):
        password_of(settings)


def test_only_the_front_door_is_open_even_to_loopback(world, stranger):
    for path in ("/", "/summary?days=7", "/runs/any"):
        sent_to = urlsplit(stranger.get(path).headers["Location"])
        assert (sent_to.path, parse_qs(sent_to.query)) == ("/login", {"next": [path]})
    assert stranger.post("/pause").status_code == 303
    assert stranger.get("/metrics").status_code == 401
    for path in ("/healthz", "/login", "/static/style.css"):
        assert stranger.get(path).status_code == 200
    assert password_in(world) not in stranger.get("/login").text
    for wrong in ("", "é", password_in(world)[:-1]):
        assert stranger.logs_in(wrong).status_code == 403
    assert not stranger.is_in

    assert stranger.logs_in(to="/summary?days=7").headers["Location"] == "/summary?days=7"
    assert stranger.is_in


def test_prometheus_gives_the_password_which_opens_nothing_else(world, stranger, owner):
    password = password_in(world)
    bearer = {"Authorization": f"Bearer {password}"}

    assert "gatecrew_paused 0" in stranger.get("/metrics", headers=bearer).text
    assert stranger.get("/metrics", auth=("anyone", password)).status_code == 200
    assert owner.get("/metrics").status_code == 200
    for wrong in ("Bearer no", "Bearer", "Basic ???", "Digest a=b", "Bearer a=b"):
        assert stranger.get("/metrics", headers={"Authorization": wrong}).status_code == 401
    assert stranger.get("/", headers=bearer).status_code == 303


def test_a_login_outlives_its_server_but_not_its_password_or_its_time(world, owner, monkeypatch):
    world.restart()
    assert owner.is_in
    world.restart(password=SecretStr(CHOSEN))
    assert not owner.is_in
    owner.logs_in(CHOSEN)
    assert owner.is_in
    later = logins.now() + logins.LOGIN_LASTS + timedelta(minutes=1)
    monkeypatch.setattr(logins, "now", lambda: later)
    assert not owner.is_in


def test_logging_out_ends_a_copy_of_the_cookie_too(owner, stranger):
    stranger.cookies.set(COOKIE, owner.cookies[COOKIE])
    assert stranger.is_in
    owner.presses("/logout")
    assert (owner.is_in, stranger.is_in) == (False, False)


def test_the_cookie_and_the_headers_are_strict(stranger):
    plain = stranger.logs_in().headers["Set-Cookie"]
    headers = stranger.get("/").headers
    tunnelled = stranger.logs_in(headers={"Origin": "https://crew.example"}).headers["Set-Cookie"]

    assert {"HttpOnly", "SameSite=Lax"} <= set(plain.split("; "))
    assert ("; Secure" in plain, "; Secure" in tunnelled) == (False, True)
    assert headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert headers["Cache-Control"] == "no-store"


def test_a_form_needs_this_logins_token_and_this_site(world, owner, stranger):
    stranger.logs_in()
    for token in ("", "é", stranger.csrf):
        assert owner.post("/pause", data={"csrf": token}).status_code == 403
    elsewhere = {"Sec-Fetch-Site": "cross-site"}
    assert owner.post("/pause", data={"csrf": owner.csrf}, headers=elsewhere).status_code == 403
    assert owner.logs_in(headers=elsewhere).status_code == 403
    assert owner.get("/pause").status_code == 405
    assert owner.logs_in("x" * 20_000).status_code == 413
    assert "All work is paused" not in owner.reads("/")


@given(st.text() | st.text("/\\\t\n.:@a%"))
@example("//elsewhere.example")
@example("/\\elsewhere.example")
@example("/\t/elsewhere.example")
@example("https://elsewhere.example")
def test_the_way_back_never_leaves_the_site(asked):
    as_browsers_read_it = own_path(asked).replace("\\", "/")
    assert urljoin("https://crew.example/", as_browsers_read_it).startswith("https://crew.example/")


def test_guesses_are_held_back_but_not_a_known_browser_or_a_webhook(world, stranger):
    world.restart(password=SecretStr(CHOSEN))
    with Visitor(world) as regular:
        regular.logs_in(CHOSEN)
        regular.presses("/logout")

        wait_until(lambda: stranger.logs_in("guess").status_code == 429)
        wait_until(lambda: stranger.get("/metrics", auth=("", "guess")).status_code == 429)

        assert regular.logs_in(CHOSEN).status_code == 303
    assert world.deliver("ping", b"{}").status_code == 202


def test_a_held_back_guess_is_not_judged(world, stranger, monkeypatch):
    monkeypatch.setattr("bot.core.guessing.SECONDS_PER_GUESS", 3600)
    world.restart(password=SecretStr(CHOSEN))
    assert {stranger.logs_in("guess").status_code for _ in range(FREE_GUESSES)} == {403}

    refused = stranger.logs_in(CHOSEN)

    assert (refused.status_code, stranger.is_in) == (429, False)
    assert int(refused.headers["Retry-After"]) > 0


def test_no_guessing_locks_out_a_generated_password(stranger):
    assert {stranger.logs_in("guess").status_code for _ in range(3 * FREE_GUESSES)} == {403}
    assert stranger.logs_in().status_code == 303


@given(st.lists(st.integers(0, 30), max_size=200))
def test_guesses_are_few_and_the_wait_is_short(gaps):
    debt = now = judged = 0
    for gap in gaps:
        now += gap
        if not seconds_to_wait(debt, now):
            debt, judged = after_wrong_guess(debt, now), judged + 1
        assert seconds_to_wait(debt, now) <= 10
    assert judged <= 10 + now / 10


def test_slow_pages_leave_threads_for_webhooks(world, owner, monkeypatch):
    stuck, release, summary = [], threading.Event(), Overview.summary

    def slowly(*arguments):
        stuck.append(1)
        release.wait(60)
        return summary(*arguments)

    monkeypatch.setattr(Overview, "summary", slowly)
    with ThreadPoolExecutor(12) as pool:
        visits = [pool.submit(owner.get, "/summary") for _ in range(12)]
        wait_until(lambda: len(stuck) + sum(visit.done() for visit in visits) == 12)
        answer = world.deliver("ping", b"{}")
        release.set()

    assert (answer.status_code, len(stuck)) == (202, PAGE_THREADS)
    assert {visit.result().status_code for visit in visits} == {200, 503}
    assert owner.is_in
