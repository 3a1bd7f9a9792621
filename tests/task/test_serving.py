"""`task --serve`, on a server that each test starts for itself."""

import errno
import json
import threading
from http.client import HTTPConnection

import pytest
from support.lab_files import read
from support.players import answer_steps, press, save, skip_practice, task_page

from fdtlearn.task import server as serving

BLOCK = [["ArrowLeft"], ["ArrowRight"]] * 10


@pytest.fixture
def server(planned, tmp_path):
    planned("choices", folder := tmp_path / "plan")

    def analyse():
        (folder / "results").mkdir()
        (folder / "results/report.html").write_text(f"<h1>{read(folder)[0].name}</h1>")
        return True

    with serving.TaskServer(folder, analyse) as started:
        threading.Thread(target=started.serve_forever, args=[0.02]).start()
        yield started
        started.shutdown()


def ask(server, path, log=None, **headers):
    connection = HTTPConnection(server.host)
    headers = {"Origin": f"http://{server.host}"} | headers
    connection.request("POST" if log else "GET", path, log and json.dumps(log), headers)
    return connection.getresponse().status


def log_of(server, name, steps=1, **more):
    log = {"format": "fdtlearn-task", "plan": server.plan, "subject": name, "session": "1"}
    return log | {"trials": [{"time": [0] * steps}]} | more


def test_each_trial_is_saved_and_the_end_leads_to_the_report(browser, server):
    with task_page(browser, f"{server.url}&subject=s01") as page:
        skip_practice(page), press(page, "Start"), answer_steps(page, BLOCK), press(page, "Start")
        assert len(read(server.folder)[0].conditions) == 1
        answer_steps(page, BLOCK)
        page.get_by_role("link", name="See your result").click()
        assert page.text_content("h1") == "s01"
    with task_page(browser, f"{server.url}&subject=S01") as page:
        page.get_by_text("already used that name").wait_for()


def test_on_a_full_disk_the_page_offers_the_file(browser, server, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(serving, "write_text", full)
    with task_page(browser, f"{server.url}&subject=s01") as page:
        skip_practice(page)
        for _ in range(2):
            press(page, "Start"), answer_steps(page, BLOCK)
        save(page, server.folder)
    assert len(read(server.folder)[0].conditions) == 2


def test_it_takes_data_only_from_its_own_page(server):
    path, log = f"{server.root}save", log_of(server, "a")
    assert server.server_address[0] == "127.0.0.1"
    assert ask(server, "/save", log) == ask(server, path, log, Origin="null") == 403
    assert ask(server, path, log, Host="other.invalid") == 403
    assert ask(server, path, log, **{"Content-Length": str(2**30)}) == 413
    assert ask(server, path, log | {"plan": "other"}) == ask(server, path, [1]) == 400
    assert not (server.folder / "responses").exists()
    for name in ("plan.json", "results/../plan.json", "responses/"):
        assert ask(server, server.root + name) == 404


@pytest.mark.parametrize("name", ["../../x", "/tmp/x", "a\\b\0", "<b>", "CON", "名前", "x" * 900])
def test_any_name_is_saved_inside_the_folder_and_never_replaced(server, name):
    path = f"{server.root}save"
    before = set(server.folder.parent.rglob("*.*"))
    assert (
        ask(server, path, log_of(server, name, 5)) == ask(server, path, log_of(server, name)) == 200
    )
    assert ask(server, path, log_of(server, name, 9, session="2")) == 409
    (saved,) = set(server.folder.parent.rglob("*.*")) - before
    assert saved.parent == server.folder / "responses"
    assert json.loads(saved.read_text()) == log_of(server, name, 5)
