"""A client for the other test_model files: the real SDK, keeping its history as plain JSON."""

import json
from contextlib import contextmanager

import anthropic

from bot.simulator.model import MessagesApi

CRITIC = "You are the critic"
MARK = {"type": "ephemeral"}


def text(words, **extra):
    return {"type": "text", "text": words, **extra}


def tool(name, **extra):
    return {"name": name, "input_schema": {"type": "object"}, **extra}


def result(call, content="done", **extra):
    return {"type": "tool_result", "tool_use_id": call.id, "content": content, **extra}


def user(*content):
    return {"role": "user", "content": list(content)}


def stored(message):
    content = [block.to_dict(mode="json", exclude_none=True) for block in message.content]
    return json.loads(json.dumps({"role": "assistant", "content": content}))


class Chat:
    def __init__(self, api, client):
        self.api = api
        self.client = client
        self.script = api.script(CRITIC)
        self.messages = [user(text("Review this."))]

    def request(self, **changes):
        return {
            "model": "claude-opus-5-6",
            "max_tokens": 1000,
            "system": CRITIC,
            "tools": [tool("read_file")],
            "messages": self.messages,
        } | changes

    def stream(self, **changes):
        return self.client.messages.stream(**self.request(**changes))

    def send(self, **changes):
        with self.stream(**changes) as stream:
            return stream.get_final_message()

    def take_turn(self, reply, **changes):
        """Have the model give `reply`, and add it to the history."""
        self.script.then(reply)
        message = self.send(**changes)
        self.messages.append(stored(message))
        return message

    def add(self, *content):
        self.messages.append(user(*content))


@contextmanager
def chatting(**options):
    with (
        MessagesApi(**options) as api,
        anthropic.Anthropic(base_url=api.url, api_key=api.key, max_retries=0) as client,
    ):
        yield Chat(api, client)
