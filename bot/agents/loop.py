"""The one agent loop. It ends with a valid submission, or with the reason that there is none."""

from collections.abc import Callable, Iterable
from functools import partial
from posixpath import normpath

from pydantic import ValidationError

from bot.agents.bench import Bench, Desk
from bot.agents.diary import Diary
from bot.agents.metering import ModelCall
from bot.agents.opening import Opening, open_conversation, render
from bot.agents.roles import ROLES, TOOLS
from bot.agents.shelving import Bookmark, shelve, take_up
from bot.agents.tools.reading import ReadFile
from bot.core.circling import course, fingerprint
from bot.core.delegation import SUBMIT, Delegation, Report
from bot.core.errors import GatecrewError, OutageError
from bot.core.patience import pause_for
from bot.core.text import one_line
from bot.core.values import Json, Value, explain
from bot.core.wording import capitalised, who
from bot.model.messages import Prompt, Reply

MAX_CORRECTIONS = 3
WARN_AT_TURNS_LEFT = 3

_BAD_ENDINGS: dict[str | None, str] = {
    "max_tokens": "The model's reply was cut off at its length limit.",
    "refusal": "The model declined to answer.",
    "model_context_window_exceeded": "The conversation outgrew the model's context.",
}


class ToolResult(Value):
    text: str
    failed: bool = False
    tree: str | None = None
    patch: str = ""


Dispatch = Callable[[list[Json]], dict[str, ToolResult]]  # a turn's calls, to their results by id


def run_agent(bench: Bench, delegation: Delegation, dispatch: Dispatch | None = None) -> Report:
    """`dispatch` is for a role whose tools are other agents, which no step may start."""
    shelved = take_up(bench, delegation)
    if isinstance(shelved, Report):
        return shelved
    diary = Diary(bench, delegation, resumed=shelved is not None)
    report = _work(bench, delegation, dispatch, shelved, diary)
    diary.close(report)
    return report


def _work(
    bench: Bench,
    delegation: Delegation,
    dispatch: Dispatch | None,
    bookmark: Bookmark | None,
    diary: Diary,
) -> Report:
    with Desk(bench, delegation) as desk:
        try:
            conversation = Conversation(delegation, desk, dispatch, bookmark, diary)
            last_call = conversation.hold()
        except GatecrewError as error:
            failure = f"{capitalised(who(delegation.role))} did not finish. {error}"
            if not (bench.shelf and (pause := pause_for(error))):
                return Report(failure=failure)
            shelve(bench, delegation, conversation.bookmark)
            return Report(failure=failure, pause=pause)
        return Report(
            submission=last_call["input"],
            ending=last_call["name"],
            edits=desk.edits,
            consulted=conversation.consulted,
        )


class Conversation:
    """History is only ever appended to: the API refuses one that has been edited."""

    def __init__(
        self,
        delegation: Delegation,
        desk: Desk,
        dispatch: Dispatch | None,
        bookmark: Bookmark | None,
        diary: Diary,
    ) -> None:
        self._delegation = delegation
        self._desk = desk
        self._diary = diary
        self._dispatch = dispatch or self._use_tools
        self._role = ROLES[delegation.brief]
        self._endings = " or ".join(f"`{name}`" for name in self._role.endings)
        self._step = desk.bench.patient_step
        task = delegation.inputs.task
        self._progress = partial(
            desk.bench.progress, f"{delegation.role} {task.id if task else ''}"
        )
        start = bookmark or self._begin()
        self._opening, self._messages, desk.edits = start.opening, start.messages, start.edits
        self._corrections = start.corrections
        self._trail = start.trail  # made from steps' results, so a replay makes it again

    def _begin(self) -> Bookmark:
        opening = self._step(
            "opening", Opening, partial(open_conversation, self._delegation, self._desk)
        )
        first = {"role": "user", "content": opening.content}
        return Bookmark(opening=opening, messages=[first], edits=self._desk.edits, trail=[])

    @property
    def bookmark(self) -> Bookmark:
        return Bookmark(
            opening=self._opening,
            messages=self._messages,
            edits=self._desk.edits,
            corrections=self._corrections,
            trail=self._trail,
        )

    def hold(self) -> Json:
        """Returns the call that ended it."""
        turns = self._delegation.limits.turns
        taken = sum(message["role"] == "assistant" for message in self._messages)
        for turns_left in reversed(range(turns - taken)):
            calls = self._next_reply().calls
            submissions = [call for call in calls if call["name"] in self._role.endings]
            results = self._dispatch([call for call in calls if call not in submissions])
            if submissions:
                if not (objections := self._judge(submissions, results.values())):
                    return submissions[0]
                refusal = ToolResult(text=" ".join(["Not accepted.", *objections]), failed=True)
                results |= {call["id"]: refusal for call in submissions}
                self._diary.add(submissions[0], refusal.text, failed=True)
                self._count_correction(refusal.text)
            elif not calls:
                self._count_correction(f"It did not call {self._endings}.")
            content = [_result_block(call["id"], results[call["id"]]) for call in calls]
            if calls and not submissions:
                content += self._mind_circles(calls, results)
            self._answer(content, turns_left)
        raise GatecrewError(f"It used all of its {turns} turns. Try again, or with a smaller task.")

    @property
    def consulted(self) -> tuple[str, ...]:
        blocks = (block for message in self._messages for block in message["content"])
        reads = (block for block in blocks if block.get("name") == ReadFile.name)
        return tuple(sorted({normpath(str(call["input"].get("path"))) for call in reads}))

    def _mind_circles(self, calls: list[Json], results: dict[str, ToolResult]) -> list[Json]:
        """A warning, if one is due. An agent that ignores it is stopped."""
        tree = self._desk.edits.tree
        self._trail.append(
            [fingerprint(c["name"], c["input"], results[c["id"]].text, tree) for c in calls]
        )
        advice = course(self._trail)
        if advice == "stop":
            raise GatecrewError(
                "It went round in circles, making the same calls with the same results after a "
                "warning. Try again, or with a smaller or clearer task."
            )
        return [self._note("circling")] if advice == "warn" else []

    def _note(self, name: str, **variables: object) -> Json:
        text = self._step(
            name, str, partial(render, f"{name}.md", ending=self._endings, **variables)
        )
        return {"type": "text", "text": text}

    def _answer(self, content: list[Json], turns_left: int) -> None:
        if not content or turns_left <= WARN_AT_TURNS_LEFT:
            content.append(self._note("reminder", idle=not content, turns_left=turns_left))
        self._messages.append({"role": "user", "content": content})

    def _next_reply(self) -> Reply:
        reply = self._call_model()
        # A reply that was cut short can hold a tool call that looks whole.
        if reply.stop_reason != ("tool_use" if reply.calls else "end_turn"):
            reason = _BAD_ENDINGS.get(reply.stop_reason, f"The model stopped: {reply.stop_reason}.")
            raise GatecrewError(f"{reason} Try again.")
        if not reply.content:
            raise GatecrewError("The model's reply was empty. Try again.")
        self._messages.append({"role": "assistant", "content": reply.content})
        return reply

    def _call_model(self) -> Reply:
        prompt = Prompt(
            model=self._delegation.model,
            effort=self._delegation.effort,
            max_tokens=self._delegation.limits.tokens_per_turn,
            system=self._opening.system,
            tools=self._opening.tools,
            messages=self._messages,
        )
        bench, write_up = self._desk.bench, self._diary.write_up
        return ModelCall(bench, self._delegation, prompt, self._progress, write_up).reply()

    def _use_tools(self, calls: list[Json]) -> dict[str, ToolResult]:
        return {call["id"]: self._use_tool(call) for call in calls}

    def _use_tool(self, call: Json) -> ToolResult:
        result = self._step("tool", ToolResult, lambda: self._try_tool(call["name"], call["input"]))
        self._diary.add(call, result.text, failed=result.failed)
        if result.tree:
            edits = self._desk.edits
            self._desk.edits = edits.but(tree=result.tree, patches=(*edits.patches, result.patch))
        return result

    def _try_tool(self, name: str, arguments: Json) -> ToolResult:
        if name not in self._delegation.tools:
            return ToolResult(text=f"You have no tool named {name}.", failed=True)
        try:
            tool = TOOLS[name].model_validate(arguments)
            self._progress(one_line(f"{name} {tool.subject}"))
            output = tool.use(self._desk)
        except ValidationError as error:
            return ToolResult(text=explain(error), failed=True)
        except OutageError:
            raise  # nothing that the model could do would mend it
        except (GatecrewError, ValueError) as error:  # such as a NUL, which no command can take
            return ToolResult(text=str(error), failed=True)
        if not output.tree or output.tree == (before := self._desk.tree):
            return ToolResult(text=output.text)
        patch = self._desk.repository.patch(before, output.tree)
        return ToolResult(text=output.text, tree=output.tree, patch=patch)

    def _judge(self, submissions: list[Json], beside: Iterable[ToolResult]) -> list[str]:
        if len(submissions) > 1 or any(result.failed for result in beside):
            return ["Submit once, in a turn where no other call fails."]
        return self._step(SUBMIT, list[str], lambda: self._objections(submissions[0]))

    def _objections(self, call: Json) -> list[str]:
        self._progress("submitting")
        try:
            submission = self._role.endings[call["name"]].model_validate(call["input"])
            return self._role.objections(submission, self._desk)
        except ValidationError as error:
            return [explain(error)]

    def _count_correction(self, reason: str) -> None:
        self._corrections += 1
        if self._corrections > MAX_CORRECTIONS:
            raise GatecrewError(
                f"It gave no valid answer in {self._corrections} tries. {reason} Try again."
            )


def _result_block(call_id: str, result: ToolResult) -> Json:
    block: Json = {"type": "tool_result", "tool_use_id": call_id, "content": result.text}
    return {**block, "is_error": True} if result.failed else block
