"""Kills a command once it has begun to write in a folder.

Usage: interrupt.py FOLDER COMMAND...
"""

import glob
import signal
import subprocess
import sys

folder, *command = sys.argv[1:]
# A busy machine may let the command finish first.
for _ in range(50):
    process = subprocess.Popen(command, stdout=subprocess.PIPE)
    while process.poll() is None and not glob.glob(f"{folder}/.gpuinstr-*/new"):
        pass
    process.kill()
    process.communicate()
    if process.returncode == -signal.SIGKILL:
        sys.exit(0)
sys.exit("the command was never ended by the signal")
