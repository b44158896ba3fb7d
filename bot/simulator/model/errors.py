"""Failures, in the shape the service reports them."""

from typing import Any


class ApiError(Exception):
    def __init__(self, status: int, type: str, message: str, error_code: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.type = type
        self.message = message
        self.error_code = error_code

    def body(self) -> dict[str, Any]:
        details = {"details": {"error_code": self.error_code}} if self.error_code else {}
        return {"type": "error", "error": {"type": self.type, "message": self.message, **details}}


def invalid(message: str) -> ApiError:
    return ApiError(400, "invalid_request_error", message)
