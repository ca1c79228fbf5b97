"""Every request goes to the test's own server, on loopback."""

import hashlib
import http.client
import json
import mimetypes
import re
import signal
import subprocess
import sys
from urllib.parse import urlsplit

ADDRESSES = ["/", "/sql", "/static/pages/base.css", "/api/parts/contents", "/api/completions", "/nowhere"]
DECISION = '{"name": "move", "term": "lion", "text": "animal"}'


def request(address, path, body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", urlsplit(address).port)
    connection.request("POST" if body else "GET", path, body, headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


def test_every_request_needs_the_token(zoo, serve):
    server = serve(zoo)
    for path in ADDRESSES:
        for query in ("", "?token=", "?token=wrong", "?token=%C3%A9"):
            assert request(server.address, path + query).status == 403
    assert [request(server.address, f"{path}?token={server.token}").status for path in ADDRESSES] == [200] * 5 + [404]


def test_the_cookie_opens_no_data(zoo, serve):
    server = serve(zoo)
    cookie = request(server.address, f"/?token={server.token}").getheader("Set-Cookie").partition(";")[0]
    assert server.token not in cookie
    assert [request(server.address, path, Cookie=cookie).status for path in ADDRESSES] == [200] * 3 + [403] * 2 + [404]
    assert request(server.address, f"/api/decisions?token={cookie.partition('=')[2]}").status == 403


def test_other_hosts_and_origins_are_refused_even_with_the_token(zoo, serve, write):
    server = serve(zoo, terms=write("lion\n"))
    version = json.loads(request(server.address, f"/api/taxonomy?token={server.token}").text)["version"]
    path, port = f"/api/decisions?token={server.token}&version={version}", urlsplit(server.address).port
    others = [{"Host": f"example.test:{port}"}, *({"Origin": name} for name in ("null", "http://127.0.0.1:1"))]
    assert [request(server.address, path, DECISION, **headers).status for headers in others] == [403] * 3
    zoo.refresh()
    assert zoo.review().is_empty()
    assert request(server.address, path, DECISION, Origin=server.origin).status == 200


def test_an_obo_file_downloads_whole(zoo, serve, write):
    obo = "[Term]\nid: T:1\nname: animal\nxref: X:1\n"
    server = serve(zoo, terms=write("lion\n"), extend=write(obo, "a.obo"))
    assert 'data-format="obo"' in request(server.address, f"/taxonomy?token={server.token}").text
    version = json.loads(request(server.address, f"/api/taxonomy?token={server.token}").text)["version"]
    download = request(server.address, f"/api/taxonomy.obo?token={server.token}&version={version}")
    assert download.text.startswith(obo + "\n[Term]")


def test_a_bookmark_outlasts_the_browser_and_scripts_load_whatever_the_system_says(zoo, serve, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    server = serve(zoo)
    response = request(server.address, f"/static/pages/dom.js?token={server.token}")
    assert response.getheader("Content-Type").startswith("text/javascript")
    assert "Max-Age=" in response.getheader("Set-Cookie")


def test_bad_requests_get_a_reason(zoo, serve, write):
    server, measure = serve(zoo), write("SELECT 1 AS score FROM overlap", "mine.sql")

    def refusal(path, body=None):
        response = request(server.address, path, body, Authorization=f"Bearer {server.token}")
        assert response.status == 400
        return response.text

    assert "no method named" in refusal(f"/api/parts/hypernyms?word=lion&method={measure}")
    assert "must be a number" in refusal("/api/parts/hypernyms?word=lion&hypernyms=-1")
    assert "none" in refusal("/api/parts/features?word=lion&space=none")
    assert "no format named" in refusal("/api/sql.exe", "SELECT 1")
    for body in ("{", "5", "[1]", '{"a": 1}', '{"name": ["drop"]}', '{"name": "undo", "number": "1"}'):
        assert refusal("/api/decisions", body)


def test_the_command_prints_its_address_and_ends_on_ctrl_c(zoo):
    before = {path: hashlib.sha256(path.read_bytes()).digest() for path in zoo.path.rglob("*.*")}
    command = [sys.executable, "-m", "dsmstore", "ui", zoo.path, "--no-browser", "--port", "0"]

    def hear_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, text=True, preexec_fn=hear_ctrl_c) as process:
        try:
            address = process.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{43}", address)
            assert "lion-n" in request(address, f"/api/parts/terms?{urlsplit(address).query}").text
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert before == {path: hashlib.sha256(path.read_bytes()).digest() for path in zoo.path.rglob("*.*")}


def test_the_command_names_what_is_wrong(zoo, serve, cli, tmp_path, monkeypatch):
    port = urlsplit(serve(zoo).address).port
    assert "is in use" in cli("ui", zoo.path, "--port", port, code=2).output
    assert "no such file" in cli("ui", zoo.path, "--terms", tmp_path / "none.txt", code=3).output
    monkeypatch.delitem(sys.modules, "dsmstore.explorer.server")
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert "dsmstore[ui]" in cli("ui", zoo.path, code=2).output
