"""What Linux knows of a backend."""

import re
from pathlib import Path


def memory_kb(pid: int, field: str) -> int:
    """`field` is one of /proc's, such as RssAnon for private memory or VmHWM for the most that was ever in use."""
    return int(re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


def cpu_ms(pid: int) -> float:
    """Unlike the clock, this does not depend on what else the machine is doing."""
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e6
