"""Security rules and secrets: what blocks, what is minor, and what is left alone."""

import string

import pytest

from tests.analysis.test_static_support import github_token, noise
from tests.analysis.test_static_support import scanner as scanner

PYTHON = {
    "requests.get(url, timeout=3, verify=False)": "blocking S501",
    "yaml.load(text)": "blocking S506",
    "yaml.load(text, Loader=yaml.Loader)": "blocking S506",
    "yaml.load(text, Loader=OurLoader)": "minor S506",
    "def f(host): subprocess.run(f'ping {host}', shell=True)": "blocking S602",
    "def f(host): os.system('ping ' + host)": "blocking S605",
    "def f(): host = request.args['h']; os.system('ping %s' % host)": "blocking S605",
    "def f(host): os.system(f'ping {shlex.quote(host)}')": "minor S605",
    "def f(): image = 'db'; os.system(f'docker pull {image}')": None,
    "subprocess.run(command, shell=True)": "minor S602",
    "db.execute(f\"SELECT * FROM t WHERE name = '{name}'\")": "blocking S608",
    'db.execute("SELECT * FROM t WHERE name = \'" + name + "\'")': "blocking S608",
    "db.execute(\"SELECT * FROM t WHERE name = '%s'\" % name)": "blocking S608",
    "db.execute(f'SELECT * FROM {table} WHERE id = ?', [id])": None,
    "db.execute(f'SELECT * FROM t WHERE id = {id}')": "minor S608",
    "db.execute('SELECT * FROM t WHERE id = ' + id)": "minor S608",
    "os.chmod(path, 0o777)": "minor S103",
    "os.chmod(path, 0o755)": None,
    "'é🙂'; eval(request.args['sum'])": "blocking S307",
    "eval(formula)": "minor S307",
    "pickle.loads(cached)": "minor S301",
    "reset_token = random.randint(0, 9999)": "minor S311",
    "requests.get(url)": "minor S113",
    "delay = random.random()": None,
    "assert user": None,
    "subprocess.run(['git', 'log', ref])": None,
    "subprocess.run('make clean', shell=True)": None,
    "db.execute('SELECT * FROM t WHERE name = ?', [name])": None,
    "token_type = 'bearer'": None,
}
SCRIPT = {
    "eval(req.body.sum)": "blocking js-eval",
    "new Function('a', body)": "minor js-eval",
    "host => exec(`ping ${host}`)": "blocking js-shell",
    "function f({ host }) { cp.execSync('ping ' + host) }": "blocking js-shell",
    "host => exec(`ping ${quote(host)}`)": "minor js-shell",
    "exec(`git tag ${version}`)": "minor js-shell",
    "db.query(`SELECT * FROM t WHERE name = '${name}'`)": "blocking js-sql",
    'db.query("select * from t where name = \'" + name + "\'")': "blocking js-sql",
    "db.query(`SELECT * FROM t WHERE id = ${id}`)": "minor js-sql",
    "db.query(`SELECT * FROM ${table}`)": None,
    "new Agent({ rejectUnauthorized: false })": "blocking js-tls",
    "process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0'": "blocking js-tls",
    "jwt.verify(t, key, { algorithms: ['HS256', 'none'] })": "blocking js-jwt",
    "box.innerHTML = location.hash": "blocking js-html",
    "box.innerHTML += `<b>${name}</b>`": "minor js-html",
    "box.insertAdjacentHTML('beforeend', row)": "minor js-html",
    "res.send(`<h1>${req.query.name}</h1>`)": "minor js-reflection",
    "fs.readFileSync(join(root, req.params.name))": "minor js-path",
    "res.redirect(req.query.next)": "minor js-redirect",
    "crypto.createHash('md5')": "minor js-hash",
    "crypto.createCipheriv('aes-128-ecb', key, null)": "minor js-cipher",
    "const resetToken = Math.random().toString(36)": "minor js-random",
    "const delay = Math.random()": None,
    "pattern.exec(`${a}b`)": None,
    "exec('make ' + 'clean')": None,
    "sql`SELECT * FROM t WHERE name = ${name}`": None,
    "db.query('SELECT * FROM t ' + 'WHERE id = ?', [id])": None,
    "show(`Select ${count} items from the list`)": None,
    "box.innerHTML = ''": None,
    "box.innerHTML = DOMPurify.sanitize(text)": None,
    "box.insertAdjacentHTML(place, '<hr>')": None,
    "new Agent({ rejectUnauthorized: true })": None,
    "// eval(req.body.sum)": None,
}
PYTHON_FLOWS = {
    'db.execute("SELECT * FROM u WHERE id = " + request.args["id"])': "blocking S608",
    't = request.form.get("t").strip(); db.execute(f"SELECT * FROM {t}")': "blocking S608",
    "q = 'SELECT * FROM u WHERE 1=1'; q += f\" AND name = '{n}'\"": "blocking S608",
    "q = 'select * from u where 1=1'; q += f\" and name = '{n}'\"": "blocking S608",
    "q = \"SELECT * FROM u WHERE n = '{}'\"; db.execute(q.format(n))": "blocking S608",
    "f\"WITH a AS (SELECT 1) SELECT * FROM a WHERE n = '{n}'\"": "blocking S608",
    "w = []; w.append(f'a = {request.args[n]}'); 'SELECT * FROM u WHERE ' + w[0]": "blocking S608",
    "w = []; w.append('a = ?'); 'SELECT * FROM u WHERE ' + ' AND '.join(w)": None,
    "w, values = build(request.args); f'SELECT * FROM u WHERE {w}'": "minor S608",
    "s = request.args['s']; assert s in COLUMNS; f'SELECT * FROM u ORDER BY {s}'": "minor S608",
    "s = COLUMNS[request.args['s']]; f'SELECT * FROM u ORDER BY {s}'": None,
    "s = 'a' if request.args['s'] else 'b'; f'SELECT * FROM u ORDER BY {s}'": None,
    "n = request.args.get('n', type=int); f'SELECT * FROM u LIMIT {n}'": None,
    "m = ','.join('?' for _ in request.json); f'SELECT * FROM u WHERE id IN ({m})'": None,
    "raise E(f\"Could not delete from cart where item = '{n}'\")": None,
    "log.info(f\"DELETE FROM cart WHERE item = '{n}' failed\")": None,
    "e = request.args['e']; eval(e)": "blocking S307",
    "e = request.args['e']; e = '1'; eval(e)": "minor S307",
    "raw = base64.b64decode(request.data); pickle.loads(raw)": "blocking S301",
    "h = request.args['h']; cmd = 'ping ' + h; os.system(cmd)": "blocking S605",
    "cmd = 'ping '; cmd += n; subprocess.run(args=cmd, shell=True)": "blocking S602",
    "subprocess.run(['sh', '-c', f'ping {n}'])": "blocking S602",
    "subprocess.run(['sh', '-c', 'ping $1', 'sh', n])": None,
    "os.system(n)": "minor S605",
    "n = shlex.quote(n); os.system(f'ping {n}')": "minor S605",
    "os.system(f'sleep {int(n)}')": None,
}
SCRIPT_FLOWS = {
    "db.query(`SELECT * FROM u WHERE id = ${req.params.id}`)": "blocking js-sql",
    "let q = 'SELECT * FROM u WHERE 1=1'; q += ` AND name = '${n}'`": "blocking js-sql",
    'db.query("SELECT * " + "FROM u WHERE n = \'" + n + "\'")': "blocking js-sql",
    "db.query(`WITH a AS (SELECT 1) SELECT * FROM a WHERE n = '${n}'`)": "blocking js-sql",
    "knex('u').whereRaw(`id = ${req.query.id}`)": "blocking js-sql",
    "knex('u').whereRaw('id = ?', [req.query.id])": None,
    "const from = (req.query.page - 1) * 20; db.query(`SELECT * FROM u OFFSET ${from}`)": None,
    "const m = req.body.map(() => '?').join(); `SELECT * FROM u WHERE a IN (${m})`": "minor js-sql",
    "throw new Error(`Select a row from u where n = '${n}'`)": None,
    "const cmd = `ping ${req.query.h}`; exec(cmd)": "blocking js-shell",
    "const { h } = req.query; later(() => exec(`ping ${h}`))": "blocking js-shell",
    "if (odd) n = quote(n); exec(`ping ${n}`)": "blocking js-shell",
    "n = quote(n); exec(`ping ${n}`)": "minor js-shell",
    "spawn(`ping ${n}`, { shell: true })": "blocking js-shell",
    "spawn('ping', [req.query.h], { shell: true })": "blocking js-shell",
    "spawn('sh', ['-c', `ping ${n}`])": "blocking js-shell",
    "spawn('npm', ['test'], { shell: true, cwd: n })": None,
    "spawn('ping', [n])": None,
    "exec(n)": None,
    "const { e } = req.body; eval(e)": "blocking js-eval",
    "const to = req.query.next; res.redirect(to)": "minor js-redirect",
    "const to = '/u/' + req.query.id; res.redirect(to)": None,
    "fs.readFile(basename(req.params.name))": None,
}
PYTHON_IMPORTS = "import os, pickle, random, requests, shlex, subprocess, yaml"
KEY = "-----BEGIN RSA " + "PRIVATE KEY-----"


def verdicts(scanner, path, cases, first_line="", end=""):
    lines = [first_line, *cases]
    hits = scanner.hits({path: "".join(f"{line}{end}\n" for line in lines)})
    found = dict.fromkeys(cases)
    for verdict, _, place in (hit.rpartition(" ") for hit in hits):
        found[lines[int(place.rpartition(":")[2]) - 1]] = verdict
    return found


def test_python_rules(scanner):
    assert verdicts(scanner, "app.py", PYTHON, PYTHON_IMPORTS) == PYTHON


@pytest.mark.parametrize("suffix", ["js", "jsx", "mjs", "cjs", "ts", "tsx"])
def test_script_rules(scanner, suffix):
    first = "import cp, { exec } from 'node:child_process'"

    assert verdicts(scanner, f"app.{suffix}", SCRIPT, first, end=";") == SCRIPT


@pytest.mark.parametrize(("code", "verdict"), PYTHON_FLOWS.items())
def test_python_values_are_traced(scanner, code, verdict):
    hits = scanner.hits({"a.py": f"{PYTHON_IMPORTS}\ndef f(n): {code}\n"})

    assert hits == [f"{verdict} a.py:2"] * bool(verdict)


@pytest.mark.parametrize(("code", "verdict"), SCRIPT_FLOWS.items())
def test_script_values_are_traced(scanner, code, verdict):
    hits = scanner.hits({"a.ts": f"import 'child_process'\nfunction f(n) {{ {code} }}\n"})

    assert hits == [f"{verdict} a.ts:2"] * bool(verdict)


@pytest.mark.parametrize(("part", "blocks"), [("<id>", True), ("{id}", True), ("<int:id>", False)])
def test_a_part_of_the_route_is_request_data(scanner, part, blocks):
    code = f"@app.get('/u/{part}')\ndef f(id):\n    run(f'SELECT * FROM u WHERE id = {{id}}')\n"

    assert scanner.hits({"a.py": code}) == ["blocking S608 a.py:3"] * blocks


def test_a_name_is_not_traced_into_another_function(scanner):
    code = "def f():\n    e = request.args['e']\ndef g():\n    eval(e)\n"

    assert scanner.hits({"a.py": code}) == ["minor S307 a.py:4"]


def test_markup_set_from_a_component(scanner):
    page = "const P = ({ bio }: Props) => <p dangerouslySetInnerHTML={{ __html: bio }} />;\n"

    assert scanner.hits({"P.tsx": page}) == ["minor js-html P.tsx:1"]


def test_the_repository_cannot_configure_the_analysers(scanner):
    files = {
        "ruff.toml": 'exclude = ["*"]\n[lint.per-file-ignores]\n"*" = ["ALL"]\n',
        "_typos.toml": '[default.extend-words]\nrecieved = "recieved"\n',
        "lizard.py": "raise SystemExit(3)\n",
        "app.py": "# ruff: noqa\nimport yaml\nyaml.load(text)\nprint('We recieved it')\n",
    }

    assert scanner.hits(files) == ["blocking S506 app.py:3", "minor spelling app.py:4"]


def test_in_tests_only_the_worst_is_told_and_it_does_not_block(scanner):
    code = "import pickle, yaml\npickle.loads(data)\nyaml.load(text)\n"

    assert scanner.hits({"tests/test_app.py": code}) == ["minor S506 tests/test_app.py:3"]


def test_secrets_by_format_and_by_name(scanner):
    cases = {
        f"token: {github_token()}": "blocking credential",
        "id: AK" + "IA" + noise(16, string.ascii_uppercase): "blocking credential",
        "key: sk-" + "ant-api03-" + noise(90): "blocking credential",
        "pay: sk_" + "live_" + noise(24): "blocking credential",
        f'pem: "{KEY}\\n{noise(64)}\\n"': "blocking credential",
        f"AWS_SECRET_ACCESS_KEY={noise(40, seed=4)}": "blocking credential",
        f"DB_PASSWORD={noise(14, seed=3)}7": "minor password",
        "url: postgres://app:" + noise(12) + "@db.acme.io/app": "minor password",
        "id: AK" + "IA" + "IOSFODNN7" + "EXAMPLE": None,
        "token: gh" + "p_" + "x" * 36: None,
        "image: " + noise(20) + "AK" + "IA" + noise(16, string.ascii_uppercase): None,
        f'header: "{KEY}"': None,
        "token: ${{ secrets.DEPLOY_TOKEN }}": None,
        "password: ${DB_PASSWORD_2}": None,
        "password: your-password-1": None,
        "secret: prod-db-credentials-v2": None,
        "url: postgres://app:" + "postgres@localhost/app": None,
        f"sha256: {noise(64, '0123456789abcdef')}": None,
    }

    assert verdicts(scanner, "deploy.yml", cases) == cases


def test_secrets_in_code(scanner):
    cases = {
        f'SECRET_KEY = "django-insecure-8f$k2({noise(20)})h5"': "minor password",
        f'SECRET_KEY = "#{noise(49)}"': "minor password",
        f'const JWT_SECRET = process.env.JWT_SECRET || "{noise(16)}"': "minor password",
        f'key = getenv("API_KEY", "{noise(16, seed=2)}7")': "minor password",
        f'DB_PASS="{noise(11, seed=3)}7"': "minor password",
        'app.secret_key = "supersecretkey"': "minor password",
        'app.config["SECRET_KEY"] = "keyboardcat"': "minor password",
        'CLIENT_SECRET_KEY = "client_secret"': None,
        'secretKey = "APP_SIGNING_KEY"': None,
        f'bypass = "{noise(11)}7"': None,
        "password = derive(salt256)": None,
    }

    assert verdicts(scanner, "settings.js", cases) == cases


def test_a_secret_is_never_repeated(scanner):
    token, password = github_token(), noise(14, seed=3) + "7"
    code = f"import os\nos.system(f'login {{user}} {token}')\npassword = '{password}'\n"

    scan = scanner.scan({"app.py": code})

    assert len(scan.hits) == 3
    assert token[4:12] not in scan.model_dump_json()
    assert password[:8] not in scan.model_dump_json()


def test_lock_files_and_tests_are_searched_only_for_known_formats(scanner):
    guess = f'token = "{noise(30)}1"\n'
    files = {
        "poetry.lock": guess,
        "tests/test_login.py": f"{guess}real = '{github_token()}'\n",
        "tests/server.pem": f"{KEY}\n{noise(64)}\n",
    }

    assert scanner.hits(files) == [
        "blocking credential tests/test_login.py:2",
        "minor credential tests/server.pem:1",
    ]


def test_a_replaced_key_is_new_though_its_header_is_not(scanner):
    scanner.given({"server.pem": f"{KEY}\n{noise(64)}\n"})

    hits = scanner.hits({"server.pem": f"{KEY}\n{noise(64, seed=2)}\n"})

    assert hits == ["blocking credential server.pem:1"]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "import yaml\nyaml.load(text)  # noqa\n"),
        ("a.py", "import yaml\nyaml.load(text)  # noqa: E501, S506\n"),
        ("a.py", "import yaml\nyaml.load(\n    text\n)  # nosec\n"),
        ("a.js", "// gatecrew: ignore js-tls (a local proxy)\nf({rejectUnauthorized: false})\n"),
        ("a.yml", f"token: {github_token()}  # pragma: allowlist secret\n"),
    ],
    ids=["noqa", "noqa with rules", "nosec", "our own", "allowlist"],
)
def test_a_silenced_blocker_is_minor_and_says_so(scanner, path, code):
    (hit,) = scanner.scan({path: code}).hits

    assert hit.severity == "minor"
    assert "silenced" in hit.title


def test_a_comment_silences_only_its_own_rule_and_line(scanner):
    code = (
        "import yaml\n"
        "yaml.load(a)  # noqa: E501\n"
        "eval(b)  # gatecrew: ignore S307, S506\n"
        "yaml.load(c)\n"
    )

    assert scanner.hits({"a.py": code}) == ["blocking S506 a.py:2", "blocking S506 a.py:4"]
