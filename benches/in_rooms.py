#!/usr/bin/env python3
"""Wear speech with measured rooms, recorded noise and a 16 kbit/s MP3.

usage: in_rooms.py ROOMS_DIR NOISE_DIR OUT_DIR RECORDING…      (needs what synthetic.py needs)
"""
import sys
import zlib
from pathlib import Path

import numpy as np

from synthetic import RATE, RAW, ffmpeg, level

# Each stretch has its own room and noise.
STRETCH = 60 * RATE


def read(path: Path) -> np.ndarray:
    return np.frombuffer(ffmpeg(["-i", str(path), *RAW, "-"], b""), np.float32)


def worn(speech: np.ndarray, room: np.ndarray, noise: np.ndarray, snr_db: float) -> np.ndarray:
    response = room[np.abs(room).argmax() :][: 2 * RATE].copy()
    # The microphone is near enough for the voice to be 6 dB above its echo.
    response[0] = 2 * np.linalg.norm(response[1:])
    size = 1 << (len(speech) + len(response)).bit_length()
    echoed = np.fft.irfft(np.fft.rfft(speech, size) * np.fft.rfft(response, size))[: len(speech)]
    return level(level(echoed) + level(np.resize(noise, len(speech)), -snr_db), -26)


def main() -> None:
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    room_folder, noise_folder, out, *recordings = map(Path, sys.argv[1:])
    rooms = [read(path) for path in sorted(room_folder.glob("*.wav"))]
    noises = [read(path) for path in sorted(noise_folder.glob("noise-*"))]
    out.mkdir(parents=True, exist_ok=True)
    for recording in recordings:
        rng, speech = np.random.default_rng(zlib.crc32(recording.stem.encode())), read(recording)
        stretches = np.array_split(speech, max(len(speech) // STRETCH, 1))
        sound = np.concatenate([
            worn(one, rooms[rng.integers(len(rooms))], noises[rng.integers(len(noises))], rng.uniform(5, 15))
            for one in stretches
        ])
        ffmpeg([*RAW, "-i", "-", "-b:a", "16k", str(out / f"{recording.stem}.mp3")], sound.astype(np.float32).tobytes())


if __name__ == "__main__":
    main()
