import signal

import pytest


@pytest.fixture
def under_nohup():
    saved = {each: signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    yield
    for each, handler in saved.items():
        signal.signal(each, handler)


def test_under_nohup_a_hangup_stays_ignored_and_a_dead_server_is_named(cli, monkeypatch, under_nohup):
    monkeypatch.setattr("sys.executable", "false")
    ran = cli("ui", "--port", 0, "--no-browser")
    assert (ran.status, "mlflow-ui.log" in ran.err) == (1, True)
    assert signal.getsignal(signal.SIGHUP) == signal.SIG_IGN


def test_a_login_in_the_tracking_address_is_not_printed(cli, monkeypatch, dead_url):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", dead_url.replace("//", "//me:secret@"))
    assert cli("ui", "--no-browser").out == f"MLflow is at {dead_url}\n"
