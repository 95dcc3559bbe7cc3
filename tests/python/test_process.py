"""Tamis beside signals, forks, exits and thread limits. Each case is a program of its own."""

import os
import subprocess
import sys
import textwrap

import pytest

PRELUDE = """
import os, signal, threading, time
import numpy as np, tamis
image = np.random.default_rng(0).random((400, 500), np.float32)

def filter_forever():
    while True:
        tamis.gaussian(image, 2)
        tamis.rank(image, 1, (1, 5))
"""


def output_of(program, **environment):
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"} | environment
    command = [sys.executable, "-W", "ignore", "-c", PRELUDE + textwrap.dedent(program)]
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, timeout=240, check=True).stdout


@pytest.mark.parametrize(
    "call",
    [
        "tamis.correlate(large, np.random.default_rng(0).random((301, 301)))",
        "tamis.median(large.reshape(200, 200, 400), 21, axes=(0, 1, 2))",
    ],
)
def test_ctrl_c_ends_a_long_call(call):
    program = f"""
        large = np.tile(image, (10, 8))
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        start = time.thread_time()
        try:
            {call}
        except KeyboardInterrupt:
            print(time.thread_time() - start)
        assert tamis.median(image).shape == image.shape
    """
    assert float(output_of(program)) < 1.5  # This thread's own time, which a busy machine does not stretch.


def test_a_handler_that_does_not_raise_lets_the_call_finish():
    program = """
        weights = np.random.default_rng(0).random((151, 151))
        expected = tamis.correlate(image, weights, dtype="float64")
        signal.signal(signal.SIGALRM, lambda *_: None)
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        print(np.array_equal(tamis.correlate(image, weights, dtype="float64"), expected))
        signal.setitimer(signal.ITIMER_REAL, 0)
    """
    assert output_of(program) == "True\n"


def test_thousands_of_forks_beside_a_filtering_thread():
    program = """
        expected = tamis.rank(image, 1, (1, 5))
        threading.Thread(target=filter_forever, daemon=True).start()
        failures = 0
        for _ in range(2000):
            if (child := os.fork()) == 0:
                signal.alarm(20)
                os._exit(not np.array_equal(tamis.rank(image, 1, (1, 5)), expected))
            failures += os.waitpid(child, 0)[1] != 0
        print(failures)
    """
    assert output_of(program) == "0\n"


def test_a_daemon_thread_may_be_in_a_call_at_exit():
    for _ in range(5):
        assert output_of("threading.Thread(target=filter_forever, daemon=True).start(); time.sleep(0.05)") == ""


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
@pytest.mark.parametrize(("setting", "threads", "starts"), [("1", 0, False), ("1", 2, True), ("many", 0, True)])
def test_omp_num_threads_is_the_default(setting, threads, starts):
    program = f"""
        before = len(os.listdir("/proc/self/task"))
        tamis.median(image, 15, threads={threads})
        print(len(os.listdir("/proc/self/task")) > before)
    """
    assert output_of(program, OMP_NUM_THREADS=setting) == f"{starts}\n"
