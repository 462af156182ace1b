"""Runs a command on a terminal, and prints what it wrote, with escapes spelt out.

Usage: on_terminal.py [--pause] COMMAND...

With --pause, the command is stopped for over two seconds as it begins to read.
"""

import contextlib
import os
import pty
import signal
import sys
import time


def is_reading(pid):
    with contextlib.suppress(OSError):
        files = os.listdir(f"/proc/{pid}/fd")
        paths = [os.readlink(f"/proc/{pid}/fd/{file}") for file in files]
        return any(path.endswith(".gpuinstr") for path in paths)


def main(words):
    pauses = words[0] == "--pause"
    pid, terminal = pty.fork()
    if pid == 0:
        os.execvp(words[pauses], words[pauses:])
    if pauses:
        while not is_reading(pid):
            assert not os.waitpid(pid, os.WNOHANG)[0], "it ended too soon"
        os.kill(pid, signal.SIGSTOP)
        time.sleep(2.1)
        os.kill(pid, signal.SIGCONT)
    text = b""
    with contextlib.suppress(OSError):
        while more := os.read(terminal, 4096):
            text += more
    os.waitpid(pid, 0)
    text = text.replace(b"\r\n", b"\n").replace(b"\r", b"<CR>")
    print(text.replace(b"\033", b"<ESC>").decode())


main(sys.argv[1:])
