"""Only the page with the printed address gets in, and nothing outside the folder is touched."""

import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evaldsl
from evaldsl.cli.main import main
from evaldsl.ui.workspace import Workspace

SOCKET = "_nicegui_ws/socket.io/?EIO=4&transport="
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
ROUTES = [
    ("", {}, 200),
    ("grade", {}, 200),
    ("static/frame.css", {}, 200),
    (SOCKET + "polling", {}, 200),
    (SOCKET + "websocket", UPGRADE, 101),
]
TABLE = "x,y\n" + "a,yes\nb,no\n" * 3


def get(server, route, headers, prefix=None):
    address = urlsplit(server.address)
    connection = HTTPConnection(address.hostname, address.port, timeout=20)
    connection.request("GET", (prefix or address.path) + route, headers=headers)
    response = connection.getresponse()
    connection.close()
    return response


def test_every_route_needs_the_token_the_host_and_the_origin(server):
    address = urlsplit(server.address)
    own, token = f"http://{address.netloc}", address.path.strip("/")
    for route, headers, status in ROUTES:
        assert get(server, route, headers | {"Origin": own}).status == status
        for prefix in ("/", f"/{token[:-1]}/", f"/{token}0/", f"/x/{token}/", "/%C3%B1/"):
            assert get(server, route, headers, prefix).status == 403
        for host in ("example.org", f"example.org:{address.port}", "127.0.0.1"):
            assert get(server, route, headers | {"Host": host}).status == 403
        for origin in ("http://example.org", "null", "http://127.0.0.1", own + "0"):
            assert get(server, route, headers | {"Origin": origin}).status == 403


def test_a_page_may_load_nothing_from_elsewhere_and_does_not_pass_on_its_address(server):
    response = get(server, "", {})
    assert response.headers["Content-Security-Policy"].startswith("default-src 'self'")
    assert response.headers["Referrer-Policy"] == "same-origin"
    assert get(server, "static/../server.py", {}).status == 404
    assert get(server, "static/%2e%2e/server.py", {}).status == 404


def test_it_listens_on_the_loopback_address_alone(server):
    psutil = pytest.importorskip("psutil")
    process = psutil.Process(server.process.pid)
    connections = [each for p in (process, *process.children()) for each in p.net_connections()]
    listening = [tuple(each.laddr) for each in connections if each.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", urlsplit(server.address).port)]


def test_a_port_in_use_and_a_missing_folder_are_ordinary_errors(folder, capsys):
    pytest.importorskip("nicegui")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["ui", "--no-browser", "--port", str(taken.getsockname()[1])]) == 2
    assert "is in use" in capsys.readouterr().err
    assert main(["ui", "absent"]) == 2
    assert "there is no folder `absent`" in capsys.readouterr().err


def test_the_language_and_the_colour_scheme_last_through_a_reload(page, server):
    page.goto(server.address)
    page.get_by_role("button", name="Español", exact=True).click()
    page.get_by_role("button", name="Cambiar entre claro y oscuro").click()
    page.wait_for_selector("body.body--dark")
    page.get_by_role("link", name="Calificar", exact=True).click()
    page.wait_for_url(server.address + "grade")
    page.wait_for_selector("html[lang=es] body.body--dark")


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "course").mkdir()
    (tmp_path / "course" / "own.csv").write_text(TABLE)
    (tmp_path / "private.csv").write_text(TABLE)
    return Workspace(tmp_path / "course")


def run(workspace, text):
    (workspace.folder / "a.eval").write_text(text)
    return workspace.call(evaldsl.run, workspace.folder / "a.eval")


@pytest.mark.parametrize(
    "statement",
    [
        'data "../private.csv"',
        'data "..\\private.csv"',
        'data "../absent.csv"',
        'data "OUTSIDE/private.csv"',
        'data "~/private.csv"',
        'data "../*.csv"',
        'test on "../private.csv"',
        'predict "own.csv" to "../out.csv"',
        'given last = results "../old.json"',
    ],
)
def test_a_script_cannot_leave_the_folder(workspace, statement):
    start = 'data "own.csv"; model oner; test resubstitution\n'
    assert run(workspace, start)["oner"].errors == 0
    with pytest.raises(evaldsl.EvaldslError, match=r"a\.eval:2:.* is outside the folder"):
        run(workspace, start + statement.replace("OUTSIDE", workspace.folder.parent.as_posix()))
    assert not (workspace.folder.parent / "out.csv").exists()


def test_a_link_does_not_lead_out_of_the_folder(workspace):
    try:
        (workspace.folder / "link.csv").symlink_to(workspace.folder.parent / "private.csv")
        (workspace.folder / "up").symlink_to(workspace.folder.parent, target_is_directory=True)
    except OSError:
        pytest.skip("links cannot be made here")
    assert workspace.files(".csv") == ["own.csv"]
    for name in ("link.csv", "up/private.csv", "l*.csv"):
        with pytest.raises(evaldsl.EvaldslError, match="outside the folder"):
            run(workspace, f'data "{name}"; model oner; test resubstitution')
    with pytest.raises(evaldsl.EvaldslError, match="outside the folder"):
        workspace.add("new.csv", b"", "up")
    assert workspace.add("link.csv", TABLE.encode()) == "link-2.csv"


def test_an_upload_keeps_its_name_and_never_replaces_another_file(workspace):
    names = [workspace.add("Año 2 (final).csv", content) for content in (b"1", b"2", b"1")]
    assert names == ["Año 2 (final).csv", "Año 2 (final)-2.csv", "Año 2 (final).csv"]
    assert [workspace.path(name).read_bytes() for name in names] == [b"1", b"2", b"1"]


def test_an_upload_of_any_name_stays_in_the_folder(tmp_path):
    @given(st.text("./\\:~aC \0", max_size=12))
    def check(name):
        assert (tmp_path / Workspace(tmp_path).add(name, b"x")).resolve().parent == tmp_path.resolve()

    check()
