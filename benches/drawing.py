"""Times what each further frame adds to `crumple render`, for builds that take turns. Usage: drawing.py BINARY..."""

import statistics
import subprocess
import sys
import tempfile
import time

ROUNDS = 3
# Each with the frames to time. There is one step of 0.25 ms between two frames.
SCENES = [("stunt --size 860x600", 80), ("million-boxes", 6), ("million-boxes --look-at all", 3)]


def seconds(binary: str, scene: str, frames: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        film = ["--out", f"{folder}/a.mp4", "--slow", "160", "--time", str(frames * 0.00025), "--backend", "cpu"]
        started = time.perf_counter()
        subprocess.run([binary, "render", *scene.split(), *film], check=True, capture_output=True)
        return time.perf_counter() - started


def frame(binary: str, scene: str, frames: int) -> float:
    return (seconds(binary, scene, 1 + frames) - seconds(binary, scene, 1)) / frames


for scene, frames in SCENES:
    rounds = [[frame(binary, scene, frames) for binary in sys.argv[1:]] for _ in range(ROUNDS)]
    for binary, times in zip(sys.argv[1:], zip(*rounds, strict=True), strict=True):
        print(f"{scene}, {binary}: {statistics.median(times):.3f} s ({min(times):.3f} to {max(times):.3f})", flush=True)
