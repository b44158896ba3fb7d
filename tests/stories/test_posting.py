"""Posting cannot lose a finding."""

import re

import pytest

from tests.support.cast import finding

LONG = {"a.py": "".join(f"item_{number} = {number}\n" for number in range(1, 61))}


def on_line(number, severity="blocking", **more):
    return finding(f"Fault {number}.", severity, "a.py", number, quote=f"item_{number}", **more)


def test_minor_findings_are_capped_inline_and_blockers_never(world, cast):
    world.restart(review_budget=20)
    cast.critic.approves()
    cast.reviewer.rejects(*(on_line(n, "blocking" if n <= 7 else "minor") for n in range(1, 16)))

    (review,) = world.pull_request(LONG).reviews

    assert [comment.line for comment in review.comments] == list(range(1, 13))
    shown, _, folded = review.body.partition("<summary>3 more minor findings")
    assert re.findall(r"So: Fault (\d+)", folded) == ["13", "14", "15"]
    assert "Fault 13" not in shown


def test_a_finding_outside_the_diff_has_a_permalink(world, cast):
    world.maintainer.pushes("main", {"lib/a (old).py": "old = 1\n"})
    cast.critic.rejects(finding("Left behind", path="lib/a (old).py", line=1, quote="old = 1"))
    cast.reviewer.approves()

    pull = world.pull_request()

    link = f"/acme/shop/blob/{pull.head}/lib/a%20%28old%29.py?plain=1#L1)"
    assert link in pull.reviews[0].body


def test_what_no_body_can_hold_goes_on_in_more_reviews_each_finding_once(world, cast):
    cast.critic.approves()
    cast.reviewer.approves(
        *(on_line(n, "minor", body=f"Why {n}: {'é' * 1100}") for n in range(1, 61))
    )
    # The lines are refused, and the first page of the fallback lands but seems not to.
    world.hub.fail("POST", r"/reviews$", 422)
    world.hub.fail("POST", r"/reviews$", 502, after_effect=True)

    pull = world.pull_request(LONG)

    posted = "".join(review.body for review in pull.reviews)
    assert len(pull.reviews) > 2
    assert re.findall(r"Why (\d+)", posted) == [str(number) for number in range(1, 61)]
    assert posted.count("<details>") == posted.count("</details>")
    assert pull.check.conclusion == "success"


@pytest.mark.parametrize(
    ("line", "quote", "replacement", "offered"),
    [
        (2, "    return 2", "    return 3", (None, 2, "    return 3\n")),
        (1, "def price():\n    return 2\n", "price = 3\n", (1, 2, "price = 3\n")),
        (2, "    return 2", "    return (3", None),
        (2, "return 2", "return 3", None),
    ],
)
def test_a_small_fix_is_offered_only_if_it_applies_cleanly(
    world, cast, line, quote, replacement, offered
):
    cast.critic.approves()
    cast.reviewer.approves(finding("Two", "minor", line=line, quote=quote, replacement=replacement))

    (comment,) = world.pull_request().reviews[0].comments

    block = re.search(r"```suggestion\n(.*?)```", comment.body, re.DOTALL)
    assert (block and (comment.start_line, comment.line, block[1])) == offered


def test_a_review_that_failed_to_post_before_a_push_loses_no_word(world, cast):
    cast.critic.approves().approves()
    cast.reviewer.rejects(finding("Wrong", remedy="Clamp it.")).rejects(holds=["R1"])
    world.hub.fail("POST", r"/reviews$", 403)
    pull = world.pull_request()

    world.maintainer.pushes("topic", {"b.py": "b = 1\n"})
    world.settle()

    (review,) = pull.reviews
    assert "Clamp it." in review.body
