from bot.core.events import Origin
from bot.github.app import App
from bot.server.fleet import Worker
from bot.store.database import open_database
from bot.store.traffic import StoredTraffic


def app_on(hub, folder, peers=None):
    """As one process has it. Those with the same folder share a database."""
    database = open_database(f"sqlite:///{folder / 'app.db'}")
    traffic = StoredTraffic(database)
    return App(hub.url, str(hub.app_id), hub.private_key, traffic, peers or Worker(database))


def origin_of(hub, repo):
    return Origin(
        installation=hub.installation_id,
        id=repo.id,
        name=repo.full_name,
        clone_url=repo.clone_url,
        default_branch=repo.default_branch,
    )
