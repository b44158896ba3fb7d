"""Logs as GitHub Actions writes them, of five tools that fail."""

RED, BOLD, RESET = "\x1b[31m", "\x1b[1m", "\x1b[0m"


def job_log(command, output, clock="09:14:03"):
    text = f"""\
Current runner version: '2.330.0'
##[group]Run actions/checkout@v5
with:
  fetch-depth: 1
##[endgroup]
##[group]Fetching the repository
error: a mirror was slow, and the next one answered
##[endgroup]
##[group]Run {command}
\x1b[36;1m{command}{RESET}
shell: /usr/bin/bash -e {{0}}
env:
  LD_LIBRARY_PATH: /opt/hostedtoolcache/lib
##[endgroup]
{output}
##[error]Process completed with exit code 1.
Post job cleanup.
[command]/usr/bin/git version
Cleaning up orphan processes"""
    return "\ufeff" + "".join(f"2027-01-02T{clock}.1234567Z {x}\r\n" for x in text.split("\n"))


def each(template, names):
    return "\n".join(template.replace("NAME", str(name)) for name in names)


def pytest_log(*failing, passing=300, n=12):
    """`n` stands for all that differs between two runs: lines, times and addresses."""
    report = f"""\
{RED}{BOLD}______________________ test_NAME ______________________{RESET}

    def test_NAME():
>       assert total(cart) == 10
{RED}E       assert 9 == 10{RESET}
{RED}E        +  where 9 = total(<Cart object at 0x7f3a{n}c0>){RESET}

tests/test_cart.py:{n}: AssertionError"""
    output = f"""\
===================== test session starts =====================
{each(f"tests/test_cart.py::test_error[NAME] PASSED [ {n}%]", range(passing))}
{each(f"tests/test_cart.py::test_NAME {RED}FAILED{RESET} [ {n}%]", failing)}
=========================== FAILURES ===========================
{each(report, failing)}
{each("shop/module_NAME.py      40      2    95%", range(passing))}
=================== short test summary info ====================
{each("FAILED tests/test_cart.py::test_NAME - assert 9 == 10", failing)}
============ {len(failing)} failed, {passing} passed in 1.{n}s ============"""
    return job_log("pytest -v --cov", output, f"09:{n}:03")


def jest_log(*failing, passing=300, n=12):
    report = f"""\
  {RED}● Cart \u203a NAME{RESET}

    expect(received).toBe(expected) // Object.is equality

    Expected: 10
    Received: 9

    > {n} |   expect(total(cart)).toBe(10);
         |                       ^

      at Object.toBe (src/cart.test.js:{n}:23)"""
    output = f"""\
FAIL src/cart.test.js (5.{n} s)
{each(f"    ✕ NAME ({n} ms)", failing)}
{each(report, failing)}
{each("    ✓ throws an Error: when there are NAME (2 ms)", range(passing))}
Tests:       {len(failing)} failed, {passing} passed, {passing + len(failing)} total
Time:        7.{n} s"""
    return job_log("npm test", output)


def go_log(*failing, passing=300, n=12):
    report = f"""\
=== RUN   Test_NAME
    cart_test.go:{n}: Total() = 9, want 10
--- FAIL: Test_NAME (0.{n}s)"""
    output = f"""\
{each(report, failing)}
FAIL
FAIL\texample.com/shop/cart\t0.0{n}s
{each(f"ok    example.com/shop/partNAME  0.{n}s", range(passing))}
FAIL"""
    return job_log("go test -v ./...", output)


def cargo_log(*failing, passing=300, n=12):
    report = f"""\
---- cart::NAME stdout ----

thread 'cart::NAME' (40{n}) panicked at src/cart.rs:{n}:9:
assertion `left == right` failed
  left: 9
 right: 10"""
    output = f"""\
{BOLD}   Compiling{RESET} thiserror v2.0.{n}
    Building [=>   ] 1/9\r    Building [====>] 9/9\r    Finished `test` profile in 3.{n}s
{each("test cart::NAME ... FAILED", failing)}
{each("test error::case_NAME ... ok", range(passing))}

failures:

{each(report, failing)}

test result: FAILED. {passing} passed; {len(failing)} failed; 0 ignored; finished in 0.{n}s

{RED}error{RESET}: test failed, to rerun pass `--lib`"""
    return job_log("cargo test", output)


def tsc_log(*failing, passing=300, n=12):
    report = f"##[error]src/cart.ts({n},7): error TS2339: Property 'NAME' does not exist on 'Cart'."
    output = f"""\
{each("Building project 'packages/partNAME/tsconfig.json'...", range(passing))}
{each(report, failing)}

Found {len(failing)} errors in the same file, starting at: src/cart.ts:{n}"""
    return job_log("npx tsc --build --verbose", output)
