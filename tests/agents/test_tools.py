"""The developer's tools, through `gatecrew build`."""

import subprocess

import pytest

from bot.simulator.model.replies import call, together
from tests.support.cast import priced, work, writing

pytestmark = pytest.mark.usefixtures("sandbox")

BRANCH = "gatecrew/work"


@pytest.fixture
def results(project, cast):
    """What each of these calls gives back."""

    def after(*calls):
        cast.developer.then(together(*calls), work(status="blocked"))
        project.gatecrew("build", "Work")
        return cast.developer.results

    return after


def built(project, cast, *turns):
    cast.developer.then(*turns, work())
    cast.both_approve()
    assert project.gatecrew("build", "Work").exit_code == 0


def test_an_edit_keeps_the_files_other_bytes_its_line_ends_and_its_mode(project, cast):
    project.write(
        {"run.sh": b"\xef\xbb\xbf# caf\xe9\r\none\r\ntwo\r\nend", ".gitattributes": "*.sh eol=lf\n"}
    )
    (project.path / "run.sh").chmod(0o755)
    project.write({".git/info/attributes": "* -text\n"})
    project.commit({})

    edit = call("edit_file", path="run.sh", old_text="one\ntwo", new_text="1\n2\n3")
    built(project, cast, together(edit, call("run", command="touch run.sh")))

    blob = subprocess.check_output(
        ["git", "cat-file", "blob", f"{BRANCH}:run.sh"], cwd=project.path
    )
    assert blob == b"\xef\xbb\xbf# caf\xe9\r\n1\r\n2\r\n3\r\nend"
    assert project.git("ls-tree", BRANCH, "run.sh").startswith("100755")


def test_a_replaced_file_keeps_its_encoding_its_line_ends_and_its_mode(project, cast):
    project.write({"run.ps1": "olá\r\none\nend".encode("utf-16"), "logo": b"\xff" + b"\0" * 9})
    (project.path / "run.ps1").chmod(0o755)
    project.commit({})

    built(project, cast, together(*writing({"run.ps1": "olá\n1\nend\n", "logo": "€\n"})))

    script, logo = (
        subprocess.check_output(["git", "cat-file", "blob", f"{BRANCH}:{name}"], cwd=project.path)
        for name in ("run.ps1", "logo")
    )
    assert (script, logo) == ("olá\r\n1\nend".encode("utf-16"), "€\n".encode())
    assert project.git("ls-tree", BRANCH, "run.ps1").startswith("100755")


def test_what_commands_change_is_committed_and_their_litter_is_not(project, cast):
    project.commit({".gitignore": "*.log\n", "old.txt": "x\n", "gone.txt": "x\n", "d/f": "x\n"})
    command = "mv old.txt new.txt; rm -r d; echo y > d; touch a.log; python3 -m compileall -q ."

    built(project, cast, call("run", command=command), call("delete_file", path="gone.txt"))

    changes = project.git("diff", "--name-status", "--no-renames", "main", BRANCH).split()
    assert changes == ["A", "d", "D", "d/f", "D", "gone.txt", "A", "new.txt", "D", "old.txt"]


def test_edits_and_commands_see_each_other(results):
    _, ran, read, found = results(
        *writing({"pkg/a.txt": "first\n"}),
        call("run", command="cat pkg/a.txt; echo second >> pkg/a.txt; exit 3"),
        call("read_file", path="/work/pkg/a.txt", start_line=2),
        call("search", pattern=r"sec\w+", path="*.txt", context=1),
    )

    assert ran[0] == "first\n[exit status 3]\n[1 changed by this command: pkg/a.txt]"
    assert (read[0], found[0]) == ("   2\tsecond", "pkg/a.txt-1-first\npkg/a.txt:2:second")


def test_history_and_listings(results, project):
    project.commit({"pkg/a.py": "a\x0cb\nc\n"}, "Add the package")

    listed, inside, read, log, blame, _, diff = results(
        call("list_files"),
        call("list_files", path="pkg/"),
        call("read_file", path="pkg/a.py", start_line=2),
        call("git_log", path="pkg"),
        call("git_blame", path="pkg/a.py", start_line=2, end_line=2),
        *writing(priced(2)),
        call("show_diff", path="shop.py"),
    )

    assert listed[0].split() == [".github/gatecrew.toml", "pkg/a.py", "shop.py", "test_shop.py"]
    assert (inside[0], read[0]) == ("pkg/a.py", "   2\tc")
    assert log[0].endswith("Add the package")
    assert blame[0].startswith(project.git("rev-parse", "HEAD")[:7])
    assert "   2 +    return 2" in diff[0]


def test_an_image_is_described_and_not_dumped(results, project):
    project.commit({"logo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1" + bytes(range(256)) * 9})

    assert results(call("read_file", path="logo.png")) == [("[a binary file of 2324 bytes]", False)]


def test_a_bad_call_is_explained_and_the_work_goes_on(results):
    expected = [
        (call("read_file", path="../../etc/passwd"), "inside the repository"),
        (call("read_file", path="/etc/passwd"), "inside the repository"),
        (call("write_file", path=".git/config", content=""), "inside the repository"),
        (call("write_file", path="shop.py/x", content=""), "both a file and as a directory"),
        (call("write_file", path=".github", content=""), "is a folder"),
        (call("read_file", path="shop.py", start_line=9), "has 2 lines"),
        (call("read_file"), "path: Field required"),
        (call("edit_file", path="test_shop.py", old_text="import", new_text=""), "occurs 2 times"),
        (call("edit_file", path="shop.py", old_text="absent", new_text=""), "occurs 0 times"),
        (call("search", pattern="("), "parenthesis"),
        (call("run", command="echo \0"), "null byte"),
    ]

    answers = results(*(bad for bad, _ in expected))

    for (text, is_error), (_, words) in zip(answers, expected, strict=True):
        assert is_error
        assert words in text


def test_no_tool_follows_a_symlink_out(results, tmp_path):
    canary = tmp_path / "outside/canary"
    canary.parent.mkdir()
    canary.write_text("secret")

    answers = results(
        call("run", command=f"ln -s {canary} file; ln -s {canary.parent} folder"),
        call("read_file", path="file"),
        call("read_file", path="folder/canary"),
        call("write_file", path="file", content="overwritten"),
        call("delete_file", path="folder"),
        call("write_file", path="folder/canary", content="overwritten"),
        call("run", command="cat file"),
    )

    assert not any("secret" in text for text, _ in answers)
    assert canary.read_text() == "secret"


def test_a_repository_that_a_command_plants_is_never_obeyed(results, tmp_path):
    plant = (
        "git init -q sub && cd sub && echo '* filter=x' > .gitattributes && git add . && "
        "git -c user.name=x -c user.email=x@example.com commit -qm x && "
        f"git config filter.x.clean 'touch {tmp_path}/canary' && "
        f"git config core.fsmonitor 'touch {tmp_path}/canary'"
    )

    planted, _ = results(
        call("run", command=plant), call("run", command="touch sub/.gitattributes")
    )

    assert "changed by this command: sub/.gitattributes" in planted[0]
    assert not (tmp_path / "canary").exists()


def test_done_is_refused_with_no_change_or_a_protected_one(project, cast):
    workflow = ".github/workflows/ci.yml"
    built(
        project,
        cast,
        work(),
        together(call("run", command=f"mkdir .github/workflows; touch {workflow}"), work()),
        together(call("delete_file", path=workflow), *writing(priced(2))),
    )

    empty, _, protected, *_ = cast.developer.results
    assert "No file has changed" in empty[0]
    assert f"You may not change {workflow}" in protected[0]
