"""Sets the optimised `pga` against a plain one."""
import re
import resource
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import CORES, Refusal

TIMED_RUNS = 7


def sweep(file: Path, *program: str | Path) -> bytes:
    """Gives the record."""
    result = subprocess.run([*program, "sweep", "--jobs", "1", "--record", "-", "--", file], capture_output=True,
                            check=False)
    if result.returncode not in (0, 1) or not result.stdout:
        raise Refusal(f"{program[-1]} failed on {file}: {result.stderr.decode(errors='replace').strip()}")
    return result.stdout


def timed_sweep(file: Path, binary: Path) -> tuple[float, bytes]:
    """CPU seconds, which other work on the machine disturbs less than the clock, and the record."""
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime
    before = spent()
    record = sweep(file, binary)
    return spent() - before, record


def instructions(file: Path, binary: Path) -> int:
    """From start to exit. No other work on the machine changes this count."""
    with tempfile.NamedTemporaryFile("r") as counts:
        sweep(file, "valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={counts.name}", binary)
        return int(re.findall(r"^summary: (\d+)", counts.read(), re.MULTILINE)[0])


def measure(files: list[Path], plain: Path, optimised: Path) -> bool:
    """Prints the speed-ups, and says whether the two wrote the same records."""
    pair = (plain, optimised)
    by_count, by_time = [], []
    agree = True
    for file in files:
        # The two take turns, so that a change in the machine's load falls on both. Noise only ever adds time.
        runs = [[timed_sweep(file, binary) for binary in pair] for _ in range(TIMED_RUNS)]
        seconds = [min(run[side][0] for run in runs) for side in (0, 1)]
        with ThreadPoolExecutor(CORES) as pool:
            counts = list(pool.map(instructions, (file, file), pair))
        same = len({record for run in runs for _, record in run}) == 1
        agree &= same
        by_count.append(counts[0] / counts[1])
        by_time.append(seconds[0] / seconds[1])
        print(f"{file.name}: {counts[0] / 1e6:.0f} to {counts[1] / 1e6:.0f} million instructions, {by_count[-1]:.2f}x; "
              f"{seconds[0]:.3f} to {seconds[1]:.3f} s, {by_time[-1]:.2f}x; "
              f"{'the same record' if same else 'THE RESULTS DIFFER'}")
    print(f"geometric mean: {statistics.geometric_mean(by_count):.3f}x in instructions, "
          f"{statistics.geometric_mean(by_time):.2f}x in time")
    return agree
