"""Whether the App, and each installation of it, has the rights that it needs and no others."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from bot.core.checkup import Check

_LEVELS = {"read": 1, "write": 2, "admin": 3}
# Where GitHub's settings page does not use the API's word.
_TITLES = {"statuses": "Commit statuses"}
_WORKFLOWS = "Anyone with its key could rewrite your CI."


@dataclass(frozen=True)
class Rights:
    permissions: Mapping[str, str]
    events: Collection[str]

    def permissions_beyond(self, other: "Rights") -> dict[str, str]:
        return {
            name: level
            for name, level in self.permissions.items()
            if _LEVELS.get(level, 0) > _LEVELS.get(other.permissions.get(name, ""), 0)
        }

    def events_beyond(self, other: "Rights") -> list[str]:
        return [event for event in self.events if event not in other.events]


@dataclass(frozen=True)
class Registration:
    name: str
    owner: str
    rights: Rights
    settings_page: str
    install_page: str


@dataclass(frozen=True)
class Installation:
    account: str
    rights: Rights
    is_suspended: bool
    has_all_repositories: bool
    page: str


def judge_permissions(app: Registration, needed: Rights) -> Iterator[Check]:
    page = f"{app.settings_page}/permissions"
    if missing := needed.permissions_beyond(app.rights):
        yield Check(
            "Permissions",
            "failed",
            f"The App lacks {_listed(missing)}. Grant that at {page} and then approve the change "
            "for each installation.",
        )
    if surplus := app.rights.permissions_beyond(needed):
        risk = f" {_WORKFLOWS}" if "workflows" in surplus else ""
        yield Check(
            "Permissions",
            "warning",
            f"The App has {_listed(surplus)}, which is more than it needs.{risk} "
            f"Take that away at {page}",
        )
    if not (missing or surplus):
        yield Check("Permissions", "ok", "The App has all that it needs, and no more.")


def judge_events(app: Registration, needed: Rights) -> Check:
    if missing := needed.events_beyond(app.rights):
        return Check(
            "Events",
            "failed",
            f"The App is not sent {_titled(missing)}. Tick each under "
            f'"Subscribe to events" at {app.settings_page}/permissions',
        )
    return Check("Events", "ok", f"The App subscribes to all {len(needed.events)} that it needs.")


def judge_installations(
    app: Registration, installations: Sequence[Installation], needed: Rights
) -> list[Check]:
    if not installations:
        text = f"The App is installed nowhere. Choose its repositories at {app.install_page}"
        return [Check("Installation", "failed", text)]
    return [_judge_installation(app, each, needed) for each in installations]


def _judge_installation(app: Registration, installation: Installation, needed: Rights) -> Check:
    account, page, granted = installation.account, installation.page, installation.rights
    if installation.is_suspended:
        text = f"{account} has suspended the App. An owner can unsuspend it at {page}"
        return Check("Installation", "failed", text)
    permissions, events = needed.permissions_beyond(granted), needed.events_beyond(granted)
    # What the App itself does not ask for is another check's failure, and cannot be approved.
    unasked = {*needed.permissions_beyond(app.rights), *needed.events_beyond(app.rights)}
    awaited = [
        _listed({name: level for name, level in permissions.items() if name not in unasked}),
        _titled([event for event in events if event not in unasked]),
    ]
    if any(awaited):
        text = (
            f"{account} has yet to approve {', '.join(filter(None, awaited))}. "
            f"An owner can review the request at {page}"
        )
        return Check("Installation", "failed", text)
    if permissions or events:
        text = f"{account} has the App, but can approve nothing more until the App asks for it."
        return Check("Installation", "skipped", text)
    reach = "all its" if installation.has_all_repositories else "selected"
    return Check("Installation", "ok", f"{account} has the App on {reach} repositories.")


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _titled(events: Sequence[str]) -> str:
    return ", ".join(f"{_title(event)} events" for event in events)


def _listed(permissions: Mapping[str, str]) -> str:
    return ", ".join(
        f"{_TITLES.get(name, _title(name))} ({level})" for name, level in permissions.items()
    )
