import pytest

from bot.core.config import parse_config
from bot.core.errors import GatecrewError

CLEAN = '[commands]\ntest = "make test"\n'


@pytest.mark.parametrize(
    "saved", [CLEAN, "\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n"), CLEAN.strip()]
)
def test_a_file_as_editors_save_it_means_the_same(saved):
    assert parse_config(saved.encode()).commands.test == "make test"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLEAN.encode("utf-16"), "not saved as UTF-8"),
        (CLEAN.replace("make ", "make\xa0").encode(), "commands.test: it holds a no-break space"),
        (b'test = "make"', "test: Extra inputs"),
        (b"[commands]\ntest = make", "line 2"),
        (b'[models]\ncritic = "free"', "models.critic: no price is known"),
    ],
)
def test_a_fault_is_named(content, words):
    with pytest.raises(GatecrewError, match=words):
        parse_config(content)
