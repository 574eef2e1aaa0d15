"""A search that runs cases on several devices reports what one device would."""

import decimal
import json
import signal
import sys
import threading
import types

from opsrepo.api import process

QUICK = ("--dtype", "float32", "--effort", "0.001", "--skip", "graph,overflow")


def reports(command, root, tmp_path, body):
    (reference := tmp_path / "reference.py").write_text(f"import threading\ndef add(a, b):\n    {body}\n")
    found = []
    for jobs in (1, 3):
        flags = "-j", jobs, "--reference", f"{reference}:add", "--json", tmp_path / "r.json"
        command("-C", root, "check", "add_custom", *QUICK, *flags)
        found += json.loads((tmp_path / "r.json").read_text())["reports"]
    return found


def test_every_failure_counts_whichever_device_finds_it(command, root, tmp_path):
    threads = threading.active_count()
    alone, together = reports(command, root, tmp_path, "return a + b + (a.size in (7, 8, 9))")
    assert alone == together and alone["verdict"] == "failed"
    assert {case["name"] for case in alone["cases"] if case["status"] == "failed"} >= {"float32 [8]", "float32 [9]"}
    assert threading.active_count() == threads


def test_a_reference_that_needs_the_main_thread_gets_it(command, root, tmp_path, monkeypatch):
    retired, retire = [], process.DeviceProcess.retire
    monkeypatch.setattr(process.DeviceProcess, "retire", lambda device: (retire(device), retired.append(device.pid)))
    body = "assert threading.current_thread() is threading.main_thread(); return a + b"
    alone, together = reports(command, root, tmp_path, body)
    assert alone == together and alone["verdict"] == "passed"
    assert retired == [None, None]


def test_a_reference_keeps_its_decimal_precision_on_every_device(command, root, tmp_path):
    body = "return a + b + (decimal.getcontext().prec != 50)\nimport decimal\ndecimal.getcontext().prec = 50"
    with decimal.localcontext():
        alone, together = reports(command, root, tmp_path, body)
    assert alone == together and alone["verdict"] == "passed"


def test_ctrl_c_does_not_wait_for_a_reference_on_another_device(command, root, tmp_path, monkeypatch):
    released, stuck = threading.Event(), []

    def add(a, b):
        if threading.current_thread() is not threading.main_thread() and not stuck:
            stuck.append(threading.current_thread())
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            released.wait(20)
        return a + b

    monkeypatch.setitem(sys.modules, "endless", types.SimpleNamespace(add=add))
    (reference := tmp_path / "reference.py").write_text("from endless import add\n")
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        command("-C", root, "check", "add_custom", *QUICK, "-j", 2, "--reference", f"{reference}:add")
        # Only a daemon lets the process end.
        assert [(thread.is_alive(), thread.daemon) for thread in stuck] == [(True, True)]
    finally:
        signal.signal(signal.SIGINT, usual)
        released.set()
        for thread in stuck:
            thread.join()


def test_a_reference_may_fill_the_same_array_each_time(command, root, tmp_path):
    body = "out = room[: a.size].reshape(a.shape); out[...] = a + b; return out\n"
    alone, together = reports(command, root, tmp_path, body + "import numpy\nroom = numpy.empty(1 << 24, 'float32')")
    assert alone == together and alone["verdict"] == "passed"
