"""Who may reach the desk, on its own server and inside somebody's Jupyter."""

import json
import shutil
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from importlib.resources import files
from urllib.parse import urlsplit

import psutil

from tests.course.builder import NAME, environment
from tests.desk.browsers import wait_for
from tests.desk.classroom import fitmark


def test_the_desks_own_server_serves_the_desk_alone(server):
    address = urlsplit(server.url)
    listening = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}

    def ask(method, path, **headers):
        with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
            body = json.dumps({"marker": "Ana", "tab": "1"}) if method == "POST" else None
            connection.request(method, path, body, headers)
            return connection.getresponse()

    api, token = address.path + "api/overview", address.query.replace("=", " ")
    assert [ask("GET", address.path + page).status for page in ("", "report")] == [302, 302]
    assert ask("POST", api).status == 403
    assert ask("POST", api, Authorization=token).status == 200
    cookies = ask("GET", f"{address.path}?{address.query}").headers.get_all("Set-Cookie")
    signed_in = "; ".join(cookie.partition(";")[0] for cookie in cookies)
    assert ask("GET", address.path, Cookie=signed_in).status == 200
    assert ask("POST", api, Cookie=signed_in).status == 403
    for path in ("/api/kernels", "/api/contents", "/files/gradebook.db", "/api/terminals"):
        assert ask("GET", path, Authorization=token).status in (403, 404)


def test_on_a_hub_the_desk_and_the_report_open_in_the_users_own_server(course, page, monkeypatch):
    home = course.root.parent / "home"
    settings = environment(home)
    (home / "CONFIG" / "jupyter_server_config.d").mkdir(parents=True)
    enabling = files("fitmark.desk") / "jupyter_server_config.json"
    shutil.copy(enabling, home / "CONFIG" / "jupyter_server_config.d")
    monkeypatch.setenv("JUPYTER_DATA_DIR", settings["JUPYTER_DATA_DIR"])
    monkeypatch.setenv("JUPYTERHUB_SERVICE_PREFIX", "/user/ana/")
    path = fitmark(course, "mark").split()[-1]
    fitmark(course, "report", NAME)
    options = ["--allow-root", "--port=0", "--ip=127.0.0.1", "--ServerApp.base_url=/user/ana/"]
    jupyter = subprocess.Popen(
        [sys.executable, "-m", "jupyter_server", *options],
        cwd=course.root.parent,
        env=settings,
        stderr=subprocess.DEVNULL,
    )
    try:
        (running,) = wait_for(lambda: list((home / "RUNTIME").glob("jpserver-*.json")))
        found = json.loads(wait_for(running.read_text))
        origin = f"http://127.0.0.1:{found['port']}"
        page.goto(f"{origin}/user/ana/fitmark?token={found['token']}")
        page.click(f"text={NAME}")
        assert page.url == origin + path
        with page.expect_popup() as opened:
            page.click("text=Class report")
        opened.value.click("#attention >> text=Edwin Hubbard")
        assert "Zebras gallop" in opened.value.inner_text("#q-essay")
    finally:
        jupyter.terminate()
        jupyter.wait()
