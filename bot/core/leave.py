"""Leave to push fixes to a branch that is in people's hands."""

from typing import Literal

from bot.core.values import Value

Stage = Literal["none", "asked", "under_way"]


class Leave(Value):
    by_command: Stage = "none"  # lasts for one job
    by_label: Stage = "none"  # lasts while the label does

    @property
    def given(self) -> bool:
        return (self.by_command, self.by_label) != ("none", "none")

    @property
    def unanswered(self) -> bool:
        return "asked" in (self.by_command, self.by_label)

    def answered(self) -> "Leave":
        return self.but(**{source: "under_way" for source, stage in self if stage == "asked"})
