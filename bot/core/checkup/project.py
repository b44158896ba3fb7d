"""Whether a feature could get passing evidence in a repository."""

from collections.abc import Collection

from bot.core.checkup import Check
from bot.core.config import CONFIG_PATH
from bot.core.evidence import Evidence
from bot.core.registries import Endpoint, refusal
from bot.core.text import clip


def judge_source(branch: str, on_branch: bytes | None, in_tree: bytes | None) -> Check:
    """Of a config that is valid. An edit is tried in the working tree, before it is merged."""
    if in_tree != on_branch:
        return Check(
            "Config",
            "warning",
            f"{CONFIG_PATH} differs from that on {branch}, so the working tree is checked instead. "
            "It is valid, but the App reads only the default branch: merge it there.",
        )
    if on_branch is None:
        return Check("Config", "ok", f"{branch} has no {CONFIG_PATH}, so the defaults hold.")
    return Check("Config", "ok", f"{CONFIG_PATH} on {branch} is valid.")


def judge_set_up(command: str, refused: Collection[Endpoint]) -> Check:
    """Of one that succeeded."""
    if not command:
        return Check("Set-up", "ok", "There is nothing to install.")
    if refused:
        return Check(
            "Set-up", "warning", f"It ended well, but may lack something. {refusal(refused)}"
        )
    return Check("Set-up", "ok", "The dependencies were installed in the sandbox.")


def judge_tests(command: str, evidence: Evidence) -> Check:
    if evidence.outcome == "unavailable":
        return Check("Tests", "failed", evidence.summary)
    if evidence.outcome == "failed":
        return Check(
            "Tests",
            "failed",
            f"{evidence.summary} Tests run on a clean export, with no network. Make them pass "
            f"that way, or change `commands.test` in {CONFIG_PATH}.\n{clip(evidence.output, 3000)}",
        )
    if evidence.flaky:
        text = f"{evidence.summary} Mend what is flaky, as it proves nothing about a change."
        return Check("Tests", "warning", text)
    return Check("Tests", "ok", f"{evidence.summary}\n$ {command}")
