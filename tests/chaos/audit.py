"""What a story left behind, and how that differs from a run with no kills."""

import re
from collections import Counter
from dataclasses import dataclass

from tests.support.feature import QUALITY

# Ports are drawn, commits carry the time, and a call that was cut short adds to the spend.
_VARYING = re.compile(r"<!--.*?-->|http://[\d.:]+|\b[0-9a-f]{7,40}\b|\$[\d.,]+")


@dataclass
class Outcome:
    published: Counter
    replies_kept: Counter
    replies_thrown_away: list
    """Those that were neither kept nor in flight at a kill."""
    unfinished: list
    pending: list
    boundaries: set
    kills: list
    steps: int

    def breaches(self, calm):
        return {
            "lost": [*(calm.published - self.published).elements(), *self.unfinished],
            "duplicated": [*(self.published - calm.published).elements()],
            "left pending": self.pending,
            "paid twice": [
                *(self.replies_kept - calm.replies_kept).elements(),
                *self.replies_thrown_away,
            ],
        }


def audit(stage):
    kept = {int(number) for _, numbers in stage.noted("kept") for number in numbers}
    in_flight = {call for (call,) in stage.noted("asked")} - {c for c, _ in stage.noted("kept")}
    asked = stage.questions
    reached = [boundary for (boundary,) in stage.noted("reached")]
    return Outcome(
        published=Counter(_published(stage.repo)),
        replies_kept=Counter(asked[number] for number in kept),
        replies_thrown_away=[asked[number] for number in asked.keys() - kept][len(in_flight) :],
        unfinished=[
            *stage.unfinished_jobs,
            *stage.unacknowledged,
            *stage.query("SELECT delivery FROM inbox WHERE NOT handled"),
            *(refused.reason for refused in stage.api.refused),
        ],
        pending=[run for run in stage.repo.check_runs if run.status != "completed"],
        boundaries=set(reached),
        kills=stage.noted("killed"),
        steps=sum(boundary.startswith("after step") for boundary in reached),
    )


def _published(repo):
    for place in repo.issues.values():
        yield from (f"label {label} on #{place.number}" for label in place.labels)
        for post in (place, *place.comments):
            yield f"post on #{place.number}: {_gist(post)}"
            yield from (f"{reaction} for {_gist(post)}" for reaction in post.reactions)
    for pull in repo.pulls:
        yield f"pull request from {pull.branch}, {'draft' if pull.draft else 'ready'}"
        yield f"check: {pull.check and pull.check.conclusion}"
        yield from (f"review: {_gist(review)}" for review in pull.reviews)
        yield from (f"line comment: {_gist(post)}" for post in pull.line_comments)
        yield from (f"resolved: {_gist(thread)}" for thread in pull.threads if thread.resolved)
        yield from (f"commit: {commit.subject}" for commit in repo.commits(pull.head))
        for path in repo.files(pull.head):
            yield f"file {path}: {'' if path == QUALITY else repo.read(pull.head, path)}"
    yield from (f"push to {push.branch}: {push.subjects}" for push in repo.pushes)


def _gist(post):
    return _VARYING.sub("", post.body).strip().partition("\n")[0]
