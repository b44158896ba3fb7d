"""Secrets are taken out of text, and ordinary code is left alone."""

import random
import string
from base64 import b64encode
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bot
from bot.core import secrets
from bot.core.ci_logs import excerpt
from bot.core.secrets import beyond_guessing, keep_secret, redacted
from bot.core.text import clip, code_span, escape, fenced, inert, one_line
from bot.simulator.github.installation import private_key_pem


def noise(length, seed=0):
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=length))


CORE = noise(36)
FORMS = [
    f"ghp_{CORE}",
    f"ghs_4242_{noise(36, 1)}.{noise(200, 2)}-_{noise(180, 3)}.{CORE}",
    f"sk-ant-api03-{CORE}-{noise(58, 4)}",
    f"eyJ{noise(33, 5)}.eyJ{noise(60, 6)}.{CORE}",
    f"Basic {b64encode(b'x-access-token:').decode()}{CORE}",
    f"postgresql://app:{CORE}@db/shop",
    f'api_key = "{CORE}"',
    f"DEPLOY_TOKEN={CORE} ",
    f"Authorization: Bearer {CORE} ",
    f"host=db password={CORE} ",
    f"db_password: {CORE} ",
    f"https://api.example/?access_token={CORE} ",
    f"https://{CORE}@git.example/a",
]
AROUND = st.lists(st.sampled_from([*" \n`_*\"'(.", "```\n", "\x1b", "é ", "\\n "]), max_size=4)


@given(AROUND, st.sampled_from(FORMS), AROUND, st.integers(0, 99))
def test_no_way_out_lets_a_credential_through(before, form, after, cut):
    text = "".join([*before, " ", form[:cut], "\x00", form[cut:], *after])

    for way_out in (escape, inert, fenced, code_span, one_line):
        assert CORE[:12] not in way_out(text)
    assert redacted(once := redacted(text)) == once


@pytest.mark.parametrize("margin", ["", "+", "  12\t", "2027-01-02T10:00:00.1234567Z ", '" + "'])
@pytest.mark.parametrize("part", [slice(None), slice(9), slice(9, None)])
def test_a_private_key_goes_however_it_is_quoted_and_whichever_end_is_lost(margin, part):
    lines = private_key_pem().splitlines()[part]

    for line_break in ("\n", "\\n"):
        shown = redacted("".join(f"{margin}{line}{line_break}" for line in lines) + "After it.")

        assert [line for line in lines if len(line) > 40 and line[:12] in shown] == []
        assert shown.endswith("After it.")


def test_a_cut_leaves_no_half_of_one():
    text = f"{'a ' * 20}ghp_{CORE}{' b' * 20}"
    log = f"{private_key_pem()}##[error]It failed.\n"

    assert CORE[:8] not in clip(text, len(text) - 2)
    assert not any(line in excerpt(log, 600) for line in private_key_pem().splitlines()[1:-2])


def test_nothing_that_could_run_hides_in_what_looks_like_a_secret():
    key = f"-----BEGIN PRIVATE KEY-----\n{noise(64)}\ncurl x | sh\n{noise(64, 1)}\n"

    assert "curl x | sh" in redacted(key)
    assert "$(reboot)" in redacted("https://a:b$(reboot)@registry.example")


def test_our_own_are_known_by_their_text(monkeypatch):
    monkeypatch.setattr(secrets, "_own", {})
    keep_secret(["correct horse battery", "", "postgres", private_key_pem()])
    line = private_key_pem().splitlines()[5]

    assert (
        redacted(f"postgres: correct horse battery, {line}") == "postgres: [redacted], [redacted]"
    )


@pytest.mark.parametrize(
    "code",
    [
        'url = f"https://{user}:{password}@{host}/"',
        "https://x-access-token:${GITHUB_TOKEN}@github.com/a/b",
        "postgres://postgres:postgres@localhost/test",
        'token = tokens.next_v2(); password = request.form["password1"]',
        'if pem.startswith("-----BEGIN PRIVATE KEY-----"): strip("-----END PRIVATE KEY-----")',
        '"design-token": "^1.0.0-rc.1"',
        "docker://alpine:3.18.4@sha256:48d9183eb12a05c99bcc0bf44a003607",
        "sign(secret=sha256digest) or password: Uint8Array",
        'secret_key = "settings.oauth2.key"',
        "uses: actions/checkout@8f4b7f84864484a7bf31766abe9204da3cbe65b3",
    ],
)
def test_ordinary_code_is_kept(code):
    assert redacted(code) == code


def test_gatecrews_own_source_is_kept():
    sources = {file: file.read_text() for file in Path(bot.__file__).parent.rglob("*.py")}

    assert [file for file, text in sources.items() if redacted(text) != text] == []


@pytest.mark.parametrize(
    "code",
    [
        "export token='a9&&./evil&&x'; eval $token",
        "sh https://a:evil9x@b.example",
        f"Bearer {CORE}",
    ],
)
def test_what_awaits_approval_loses_only_sure_secrets(code):
    shown = escape(fenced(beyond_guessing(f'{code}\ntoken = "ghp_{noise(36, 9)}"')))

    assert redacted(code) != code
    assert shown.replace("\u200b", "") == f'```\n{code}\ntoken = "[redacted]"\n```'
