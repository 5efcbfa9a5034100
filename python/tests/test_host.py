"""The package as a guest in another program's process."""

import multiprocessing
import os
import shutil
import subprocess
import sys
import textwrap
import threading

import pytest

import parselens

ONLY_POSIX = pytest.mark.skipif(os.name != "posix", reason="Windows has no fork and no SIGINT")
START_METHODS = [method for method in ("fork", "spawn") if method in multiprocessing.get_all_start_methods()]


def run(script, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script), *arguments],
        capture_output=True,
        text=True,
        timeout=200,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done


def test_it_leaves_the_host_as_it_was():
    run("""
        import os, signal, subprocess, sys

        def state():
            inherited = subprocess.check_output([sys.executable, "-c", "import os; print(sorted(os.environ.items()))"])
            return dict(os.environ), inherited, [signal.getsignal(number) for number in signal.valid_signals()]

        before = state()
        import parselens
        assert not {"pandas", "numpy", "spacy", "stanza", "conllu"} & set(sys.modules)
        assert state() == before
        parselens.parse("We left.")
        assert state() == before
    """)


def test_pandas_is_optional():
    printed = run("""
        import sys
        sys.modules["pandas"] = None
        import parselens
        result = parselens.compare(*parselens.demo())
        assert "udpipe-swap" in result._repr_html_()
        try:
            result.table()
        except ImportError as error:
            print(error)
    """)
    assert "pip install pandas" in printed.stdout


@pytest.mark.parametrize("method", START_METHODS)
def test_it_works_in_a_worker_after_the_parent_has_used_it(method, tmp_path):
    (tmp_path / "script.py").write_text(
        textwrap.dedent("""
        import multiprocessing, sys
        import parselens

        def work(gold, files):
            heads = [[0] * length for length in gold.lengths]
            parsed = parselens.parse("The heron caught a fish. " * 40)
            return parselens.compare(*files).report(), gold.score(heads), parsed.sentences(roles=True)

        if __name__ == "__main__":
            files = parselens.demo()
            arguments = parselens.Gold(files.gold), files
            expected = work(*arguments)
            with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
                assert pool.starmap(work, [arguments] * 2) == [expected] * 2
            assert files.gold.exists()
        """)
    )
    subprocess.run([sys.executable, tmp_path / "script.py", method], check=True, timeout=200)


def test_other_threads_run_during_a_call():
    parselens.parse("Load the parser.")
    # With so long an interval, another thread gets its turn only if the GIL is released.
    interval = sys.getswitchinterval()
    has_run = []
    go = threading.Event()
    other = threading.Thread(target=lambda: go.wait() and has_run.append(True))
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        parselens.parse("The heron caught a fish. " * 200)
        assert has_run
    finally:
        sys.setswitchinterval(interval)
        other.join()


@ONLY_POSIX
def test_ctrl_c_stops_a_long_call_that_shows_progress():
    # The text would take hours. The signal is sent once progress has been shown.
    run("""
        import io, os, signal, sys
        import parselens

        class Terminal(io.StringIO):
            def isatty(self):
                return True

            def write(self, text):
                if "Parsing: " in text and not self.getvalue():
                    os.kill(os.getpid(), signal.SIGINT)
                return super().write(text)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.stderr = Terminal()
        try:
            parselens.parse("The heron caught a fish.\\n\\n" * 4_000_000)
            sys.exit("the call ended by itself")
        except KeyboardInterrupt:
            sys.stderr = sys.__stderr__
        assert len(parselens.parse("It goes on.")) == 1
    """)


def test_the_command_is_installed_with_its_exit_status(demo):
    program = shutil.which("parselens", path=os.path.dirname(sys.executable))
    version = subprocess.run([program, "--version"], check=False, capture_output=True, text=True)
    assert version.stdout.split() == ["parselens", parselens.__version__]
    gate = subprocess.run(
        [program, "eval", demo.gold, *demo.systems.values(), "--fail-below", "99"], check=False, capture_output=True
    )
    assert gate.returncode == 3


def test_the_server_and_its_files_end_with_the_process(tmp_path):
    run(
        """
        import os, sys, tempfile
        tempfile.tempdir = sys.argv[1]
        import parselens
        parselens.compare(*parselens.demo()).show(browser=False)
        assert len(os.listdir(sys.argv[1])) == 2
        """,
        str(tmp_path),
    )
    assert os.name != "posix" or not list(tmp_path.iterdir())
