"""Following one delivery through the log."""

import json
import re

from tests.support.operating import opened


def test_each_line_is_json_and_names_its_delivery_run_and_job(world, cast, launch):
    server = launch("serve")
    cast.both_approve()
    opened(world)
    server.logs("result for .*\n")

    lines = list(map(json.loads, server.log.splitlines()))
    (receipt,) = (line for line in lines if line["message"] == "Stored PullChanged.")
    story = {line["message"]: line for line in lines if line.get("delivery") == receipt["delivery"]}
    taken, critic = story["Took in PullChanged."], story["The critic has reported."]
    (result,) = (line for text, line in story.items() if text.endswith(": success."))

    assert receipt["delivery"] in [delivery.guid for delivery in world.hub.deliveries]
    assert {line["key"] for line in story.values()} == {receipt["key"]}
    assert taken["run"] == critic["run"] == result["run"]
    assert len({taken["job"], critic["job"], result["job"]}) == 3


def test_text_carries_the_same_ids(world, cast, launch):
    server = launch("serve", GATECREW_LOG_FORMAT="text")
    cast.both_approve()
    opened(world)

    line = server.logs(".*result for .*\n")

    assert re.search(r" INFO \[delivery=\S+ key=\d+#\d+ job=\S+ run=\w+\] A turn in acme", line)
