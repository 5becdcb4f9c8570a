"""A compiler launcher that keeps the messages in OBJECT.log, and shows them on failure."""

import subprocess
import sys
from pathlib import Path

command = sys.argv[1:]
result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
Path(command[command.index("-o") + 1] + ".log").write_bytes(result.stdout)
if result.returncode != 0:
    sys.stderr.buffer.write(result.stdout)
sys.exit(result.returncode)
