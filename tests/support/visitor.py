"""Someone at the pages, over plain HTTP."""

import html
import re

import requests


def password_in(world):
    return (world.home / "password").read_text().strip()


def text_of(response):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", response.text)).split())


class Visitor(requests.Session):
    def __init__(self, world):
        super().__init__()
        self.world = world

    def request(self, method, path, **options):
        options |= {"allow_redirects": False, "timeout": 30}
        return super().request(method, self.world.server.url + path, **options)

    def logs_in(self, password=None, to="/", **options):
        password = password_in(self.world) if password is None else password
        return self.post("/login", data={"password": password, "next": to}, **options)

    @property
    def is_in(self):
        return self.get("/").status_code == 200

    @property
    def csrf(self):
        return re.search(r'name="csrf" value="(\w+)"', self.get("/").text)[1]

    def presses(self, path, **fields):
        return self.post(path, data={"csrf": self.csrf, **fields})

    def reads(self, path):
        response = self.get(path)
        assert response.status_code == 200
        return text_of(response)

    @property
    def runs(self):
        return re.findall(r'href="(/runs/[^"]+)"', self.get("/").text)
