"""Waitress keeps a large body in a temporary file, and would hang up if that found no room."""

from contextlib import suppress

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

from bot.core.disk import DISK_IS_FULL, is_full_disk


class _Unavailable(Error):
    code = 503
    reason = "Service Unavailable"


class _Parser(HTTPRequestParser):
    def received(self, data: bytes) -> int:
        try:
            return super().received(data)
        except OSError as error:
            if not is_full_disk(error):
                raise
            with suppress(OSError):  # closing tries the write once more
                self.close()
            self.error, self.completed = _Unavailable(DISK_IS_FULL), True
            return len(data)


class Channel(HTTPChannel):
    parser_class = _Parser
