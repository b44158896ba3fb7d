"""The check run's Details link leads to the run's page."""

from tests.support.cast import finding

PAGES = "https://gatecrew.example"


def page_of(pull):
    """A post's marker names its run."""
    return f"{PAGES}/runs/{pull.reviews[0].body.split()[2]}"


def test_it_links_to_the_run_that_decides_the_result_even_after_a_rerun(world, cast):
    world.restart(url=f"{PAGES}/")
    world.maintainer.pushes("release", {"notes.txt": "Soon.\n"})
    cast.critic.rejects(finding("Too cheap"))
    cast.reviewer.approves()
    blocked = world.pull_request()
    assert world.repo.check_runs[-1].details_url == page_of(blocked)

    cast.both_approve()
    approved = world.maintainer.opens_pull("topic", base="release")
    world.settle()
    assert world.repo.check_runs[-1].details_url == page_of(blocked) != page_of(approved)

    world.maintainer.closes(blocked)
    world.settle()
    world.stranger.reruns(world.repo.check_runs[-1])
    world.settle()
    assert world.repo.check_runs[-1].details_url == page_of(approved)
