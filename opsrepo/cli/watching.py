"""--watch: runs a command again at each save."""

import argparse
import contextlib
import importlib
import os
import queue
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from opsrepo.cli.exits import guarded
from opsrepo.cli.options import open_repository
from opsrepo.model.errors import UsageError

_REPORT_OPTIONS = ("json", "sarif", "html", "junit", "lcov", "profile")
_NOT_SOURCES = ("build", "build_out", "__pycache__")
_EDITORS_FILES = ("*~", "#*#", "*.sw?", "*.tmp", "4913", "*___jb_*")
_QUIET_SECONDS = 0.02
"""An editor's save is several changes."""
_GRACE_SECONDS = 2


def add_watch_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--watch", action="store_true", help="run again each time that a source is saved, until Ctrl-C")


def watch(options: argparse.Namespace, run: Callable[[argparse.Namespace], int], modules: Sequence[str]) -> int:
    """Each run is a fork that has loaded `modules`. It has read no operator, so it knows nothing stale."""
    if options.gdb:
        raise UsageError("--watch does not go with --gdb, which needs the terminal.")
    for name in modules:
        importlib.import_module(name)
    news: queue.SimpleQueue[Path] = queue.SimpleQueue()
    with _watching(options, news.put):
        while True:
            with _running(lambda: run(options)) as is_running:
                changed = None
                while changed is None and is_running():
                    changed = _next(news, _QUIET_SECONDS)
            if (changed := changed or _next(news, 0)) is None:
                print("Watching for changes. Ctrl-C stops.", file=sys.stderr)
                changed = news.get()
            while _next(news, _QUIET_SECONDS):
                pass
            print(
                f"\n{os.path.relpath(changed or '.')} changed, so the results above are out of date.", file=sys.stderr
            )


def _next(news: "queue.SimpleQueue[Path]", seconds: float) -> Path | None:
    with contextlib.suppress(queue.Empty):
        return news.get(timeout=seconds)
    return None


@contextlib.contextmanager
def _running(run: Callable[[], int]) -> Iterator[Callable[[], bool]]:
    from opsrepo.toolchain.processes import tied_fork

    def until_interrupted() -> int:
        with contextlib.suppress(KeyboardInterrupt):
            return run()
        return 1

    with tied_fork(lambda: guarded(until_interrupted, []), group=True) as child:
        try:
            yield child.is_alive
        finally:
            # The group is missing if the run has ended, or has not begun.
            with contextlib.suppress(ProcessLookupError):
                if child.pid and child.is_alive():
                    os.killpg(child.pid, signal.SIGINT)
                    child.join(_GRACE_SECONDS)


@contextlib.contextmanager
def _watching(options: argparse.Namespace, tell: Callable[[Path], None]) -> Iterator[None]:
    from watchdog.events import FileSystemEvent, FileSystemEventHandler
    from watchdog.observers import Observer

    repository, observer = open_repository(options), Observer()
    root, reference = repository.root, Path(str(getattr(options, "reference", None) or "").partition(":")[0]).absolute()
    reports = [Path(path).resolve() for name in _REPORT_OPTIONS if (path := getattr(options, name, None))]
    outside = [each for each in repository.settings.include_dirs if not each.is_relative_to(root)]

    def matters(path: Path) -> bool:
        top = next((each for each in (root, *outside) if path.is_relative_to(each)), None)
        if top is None or any(map(path.is_relative_to, reports)) or any(map(path.match, _EDITORS_FILES)):
            return path == reference
        parts = path.relative_to(top).parts
        return not any(part.startswith(".") or part in _NOT_SOURCES for part in parts) and path.suffix != ".log"

    class Handler(FileSystemEventHandler):
        def on_any_event(self, event: FileSystemEvent) -> None:
            is_change = event.event_type in ("created", "deleted", "moved", *["modified"] * (not event.is_directory))
            paths = (Path(os.fsdecode(each)) for each in (event.dest_path, event.src_path) if each and is_change)
            if path := next(filter(matters, paths), None):
                if path.parent == root and path.is_dir():
                    observer.schedule(self, str(path), recursive=True)
                tell(path)

    # build/ and .venv/ hold thousands of folders, and each would take one of the system's watches.
    for folder in [*(each for each in root.iterdir() if each.is_dir() and matters(each)), *outside]:
        observer.schedule(Handler(), str(folder), recursive=True)
    for folder in {root, *[reference.parent] * reference.is_file()}:
        observer.schedule(Handler(), str(folder))
    observer.start()
    try:
        yield
    finally:
        observer.stop()
