"""What a verifier's work means for a blocking finding. Only its own role can close it."""

from typing import Literal

from bot.core.findings import Finding
from bot.core.reproduction import Reproduction
from bot.core.submissions import Confirmation, Verification
from bot.core.values import Value

Doubt = Literal["refuted", "older"]


class Challenge(Value):
    said: Verification | None = None
    failure: str | None = None  # why the verifier said nothing
    tested: Reproduction | None = None  # its test, as the harness saw it run

    @property
    def doubt(self) -> Doubt | None:
        """What goes back to the role. Failing to reproduce refutes nothing."""
        if not self.said:
            return None
        if self.said.outcome == "refuted" or self.said.outcome == "older":
            return self.said.outcome
        return "older" if self.said.worked_before and self._fails_alike else None

    @property
    def proves_it_older(self) -> bool:
        return self.said is not None and self.said.outcome == "older" and self._fails_alike

    @property
    def reproduction(self) -> Reproduction | None:
        if not (self.said and self.tested) or self.doubt or self.tested.on_head.outcome != "failed":
            return None
        is_fair = self.tested.on_base.outcome == "passed" or not self.said.worked_before
        return self.tested if is_fair else None

    @property
    def account(self) -> str:
        if not self.said:
            return f"Not challenged. {self.failure}"
        if self.doubt == "older":
            proof = ", and its test fails there in the same way" if self._fails_alike else ""
            return f"The verifier finds this fault on the base too{proof}. {self.said.summary}"
        opening = {
            "refuted": "The verifier disputes it.",
            "confirmed": "The verifier confirms it"
            + ("." if self.reproduction else ", with no test."),
            "unsure": "The verifier could not refute it.",
        }
        return f"{opening[self.said.outcome]} {self.said.summary}"

    @property
    def _fails_alike(self) -> bool:
        return self.tested is not None and self.tested.fails_alike


def challenged(finding: Finding, challenge: Challenge, *, is_alone: bool) -> Finding:
    """A fault that is proved older stops blocking.

    Not a critic's, which may be the one to mend. Nor a twin's: the proof may be of the other.
    """
    finding = finding.but(challenge=challenge.account, reproduction=challenge.reproduction)
    is_excused = challenge.proves_it_older and is_alone and finding.role != "critic"
    return finding.but(severity="minor") if is_excused else finding


def ruled_on(finding: Finding, doubt: Doubt | None, ruling: Confirmation) -> Finding:
    """The role holds or gives way. An older fault is still worth knowing of."""
    finding = finding.but(reply=ruling.note)
    if ruling.status == "open":
        return finding
    if doubt == "older":
        return finding.but(severity="minor")
    return finding.but(settled_at=finding.commit, withdrawn=True)
