"""A person at set-up's pages, with cookies and forms but no browser."""

import html
import re
from urllib.parse import urljoin

import requests


class Newcomer(requests.Session):
    def open(self, url, **options):
        self.page = self.get(url, timeout=60, **options)
        return self.page

    def submit(self, follow=True, **fields):
        """The page's form, with its hidden fields."""
        hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.page.text)
        data = {name: html.unescape(value) for name, value in hidden} | fields
        action = re.search(r'<form [^>]*action="([^"]*)"', self.page.text)
        url = urljoin(self.page.url, html.unescape(action[1]) if action else "")
        self.page = self.post(url, data, timeout=60, allow_redirects=follow)
        return self.page

    def asks_for_app(self, link, **changes):
        self.open(link)
        fields = {"address": urljoin(link, "/"), "organisation": "acme", "name": "Acme Crew"}
        return self.submit(**fields | changes)

    def creates_app(self, link, **changes):
        """Gives the address to which GitHub sends the browser back."""
        assert self.asks_for_app(link, **changes).ok, self.page.text
        return self.submit(follow=False).headers["Location"]

    def follows_button(self):
        return self.open(re.search(r'class="button primary" href="([^"]*)"', self.page.text)[1])
