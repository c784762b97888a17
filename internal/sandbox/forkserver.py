"""Runs one hook script many times, each time in a process forked ahead.

Descriptor 3 brings the standard streams and the gate of each run. A child waits
for a newline on its gate and runs the script as `python3 SCRIPT` would. Its
status goes back on the gate as a line.
"""

from __future__ import annotations

import sys

STARTUP_MODULES = set(sys.modules)

import _ast
import _socket
import atexit
import gc
import io
import os
import warnings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType
    from typing import NoReturn

# Importing one of these has no effect that could depend on when it happens.
PRELOADED = frozenset(
    """argparse base64 collections collections.abc contextlib copy csv dataclasses datetime decimal
    difflib enum fnmatch functools glob hashlib hmac html io ipaddress itertools json math os os.path
    pathlib random re shlex shutil string subprocess sys tempfile textwrap time traceback typing
    unicodedata urllib.error urllib.parse urllib.request uuid __future__""".split()
)
MAX_PATTERNS = 200
# Far above the descriptors that a script opens or redirects by number.
GATE = 200


def leading_imports(tree: _ast.Module) -> list[str]:
    """List what the script imports before it could change how imports work."""
    names: list[str] = []
    for node in tree.body:
        if isinstance(node, _ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, _ast.ImportFrom) and node.module:
            names.append(node.module)
        elif not (isinstance(node, _ast.Expr) and isinstance(node.value, _ast.Constant)):
            break
    return names


def literals(constants: tuple[object, ...]) -> list[str]:
    found: list[str] = []
    for constant in constants:
        if isinstance(constant, str):
            found.append(constant)
        elif isinstance(constant, tuple):
            found += literals(constant)
        else:
            found += literals(getattr(constant, "co_consts", ()))
    return found


def compile_ahead(source: bytes, path: str) -> tuple[CodeType | None, list[str]]:
    """Return no code if compiling has anything to say: each run must then hear it."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            tree = compile(source, path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
            assert isinstance(tree, _ast.Module)
            return compile(source, path, "exec", dont_inherit=True), leading_imports(tree)
        except Exception:
            return None, []


def cache_patterns(texts: list[str]) -> None:
    """Fill the cache of `re` with every literal that is a pattern."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for text in texts[:MAX_PATTERNS]:
            try:
                sys.modules["re"].compile(text[:1000])
            except Exception:
                continue


class Script:
    def __init__(self, path: str) -> None:
        self.path = path
        with open(path, "rb") as file:
            self.source = file.read()
        self.code, imports = compile_ahead(self.source, path)
        for name in set(sys.modules) - STARTUP_MODULES - {"warnings", "os", "io"}:
            del sys.modules[name]
        for name in PRELOADED.intersection(imports):
            __import__(name)
        if self.code and "re" in imports:
            cache_patterns(literals(self.code.co_consts))
        self.modules = len(sys.modules)

    def rehearse(self) -> None:
        """Take the page faults of the usual first steps before the event comes."""
        if json := sys.modules.get("json"):
            json.dumps(json.loads('{"a": {"b": "c", "d": [1, true]}}'))
        if re := sys.modules.get("re"):
            re.search("", "")

    def new_main(self) -> ModuleType:
        old = sys.modules["__main__"]
        main = type(sys)("__main__")
        vars(main).update(
            __file__=self.path,
            __cached__=None,
            __annotations__={},
            __builtins__=old.__builtins__,
            __loader__=type(old.__loader__)("__main__", self.path),  # type: ignore[call-arg,misc]
        )
        return main

    def run(self, main: ModuleType) -> object:
        """Return what the script gave to `sys.exit`, or the status of its exception."""
        sys.modules["__main__"] = main
        try:
            exec(self.code or compile(self.source, self.path, "exec", dont_inherit=True), vars(main))
        except SystemExit as stop:
            return stop.code
        except BaseException as error:
            frames = error.__traceback__ and error.__traceback__.tb_next
            sys.excepthook(type(error), error.with_traceback(frames), frames)
            return 1
        return 0

    def ends_plainly(self, status: object) -> bool:
        """Say whether nothing but the script's own objects is left to finish."""
        threading = sys.modules.get("threading")
        return (
            (status is None or isinstance(status, int))
            and len(sys.modules) == self.modules
            and (threading is None or threading.active_count() == 1)
            and sys.stdout is sys.__stdout__
        )


def flush_files() -> None:
    for item in gc.get_objects():
        if isinstance(item, (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)) and not item.closed:
            item.flush()


def finish_objects() -> None:
    """Do for the script's objects what the interpreter's slow shutdown would."""
    atexit._run_exitfuncs()
    flush_files()
    del sys.modules["__main__"]
    gc.collect()
    sys.stdout.flush()
    sys.stderr.flush()


def be_child(script: Script, fds: list[int]) -> NoReturn:
    for fd, target in zip(fds, (0, 1, 2, GATE)):
        os.dup2(fd, target, inheritable=target != GATE)
    os.closerange(3, GATE)
    if sys.platform == "linux":
        os.setpgid(0, 0)
    pid, gate = os.getpid(), os.fstat(GATE).st_ino
    mains = [script.new_main()]
    script.rehearse()
    if not os.read(GATE, 1):
        os._exit(0)

    status = script.run(mains.pop())
    # The status goes out ahead of the exit, which takes longer than most scripts do.
    try:
        if script.ends_plainly(status) and (pid, gate) == (os.getpid(), os.fstat(GATE).st_ino):
            finish_objects()
            code = status & 0xFF if isinstance(status, int) else 0
            os.closerange(0, 3)
            os.write(GATE, b"%d\n" % code)
            os._exit(code)
    except (OSError, ValueError):
        pass
    raise SystemExit(status)


def receive(control: _socket.socket) -> list[int]:
    _, messages, _, _ = control.recvmsg(1, _socket.CMSG_SPACE(16))
    return [fd for _, _, data in messages for fd in memoryview(data).cast("i")]


def report(pid: int, gate: int) -> None:
    _, status = os.waitpid(pid, 0)
    try:
        os.write(gate, b"%d\n" % (-os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)))
    except OSError:
        pass
    os.close(gate)


def serve() -> None:
    control = _socket.socket(fileno=3)
    # Nothing may happen before the first run's descriptors: the limits are set meanwhile.
    fds = receive(control)
    del sys.argv[0]
    script = Script(sys.argv[0])
    gc.collect()
    gc.freeze()
    # One child runs while the next waits, so that no event waits for a fork.
    children: list[tuple[int, int]] = []
    while fds:
        pid = os.fork()
        if pid == 0:
            control.detach()
            be_child(script, fds)
        for fd in fds[:3]:
            os.close(fd)
        children.append((pid, fds[3]))
        if len(children) == 2:
            report(*children.pop(0))
        fds = receive(control)


serve()
