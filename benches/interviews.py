#!/usr/bin/env python3
"""Splice interviews from recordings of one speaker each, with an RTTM file of their turns.

usage: interviews.py SHARED_DIR OUT_DIR      (needs ffmpeg and numpy)

OUT_DIR gets a folder for each set and condition. Tuning and test share no speaker.
"""
import subprocess
import sys
from pathlib import Path

import numpy as np

RATE = 16_000
RAW = ["-ac", "1", "-ar", str(RATE), "-f", "f32le"]
SOURCES = {
    "nixon": "historical/1969-nixon-silent-majority.mp3",
    "kennedy": "unreferenced/1962-jfk-cuba-dismantling.mp3",
    "lecturer": "lecture/2011-swc-software-engineering.mp3",
    "eleanor": "historical/1950-eleanor-roosevelt-human-rights.mp3",
    "bush": "historical/2003-bush-columbia.wma",
    "obama": "historical/2014-obama-weekly-address.mp3",
    "reagan": "unreferenced/198x-reagan-gorbachev-summit.mp3",
    "eisenhower": "historical/1961-eisenhower-farewell.mp3",
}
# An interpreter speaks between these seconds.
REAGAN_ALONE = [(0, 49), (102.3, 142), (190.5, 210)]
# The first of each cast is the narrator, and the others ask.
CASTS = {
    "tuning": ["nixon kennedy", "lecturer nixon", "kennedy eleanor", "lecturer kennedy nixon"],
    "test": ["bush obama", "reagan bush", "obama eisenhower", "obama reagan bush", "reagan obama bush eisenhower"],
}
ANSWER_SECONDS, QUESTION_SECONDS, LONGEST_SECONDS = (6, 20), (2, 7), 150
FFMPEG = ["ffmpeg", "-v", "error", "-y"]


def unit(sound: np.ndarray) -> np.ndarray:
    return sound / np.sqrt(np.mean(sound**2))


def telephone(sound: np.ndarray) -> np.ndarray:
    hz = np.fft.rfftfreq(len(sound), 1 / RATE)
    return unit(np.fft.irfft(np.fft.rfft(sound) * ((hz > 300) & (hz < 3400)), len(sound)))


def turns(sounds: dict[str, np.ndarray], cast: list[str], rng: np.random.Generator) -> list[tuple[str, int, int]]:
    """Each speaker goes on from where they stopped, to the quietest moment near the length drawn."""
    used, found = dict.fromkeys(cast, 0), []
    while sum(used.values()) < LONGEST_SECONDS * RATE:
        answers = len(found) % 2
        name = cast[0] if answers else cast[1 + len(found) // 2 % (len(cast) - 1)]
        aim = used[name] + int(rng.uniform(*(ANSWER_SECONDS if answers else QUESTION_SECONDS)) * RATE)
        near = sounds[name][aim : aim + 2 * RATE]
        if len(near) < 2 * RATE:
            break
        tenth = RATE // 10
        end = aim + int(np.argmin((near.reshape(-1, tenth) ** 2).sum(axis=1))) * tenth + tenth // 2
        found.append((name, used[name], end))
        used[name] = end
    return found


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    shared, out = map(Path, sys.argv[1:])
    sys.path.append(str(shared / "tools"))
    from wear import wear

    def decoded(source: str) -> np.ndarray:
        command = [*FFMPEG, "-i", shared / "data/audio" / source, *RAW, "-"]
        return np.frombuffer(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout, np.float32)

    sounds = {name: decoded(source) for name, source in SOURCES.items()}
    sounds["reagan"] = np.concatenate([sounds["reagan"][int(a * RATE) : int(b * RATE)] for a, b in REAGAN_ALONE])
    narrow = {name: telephone(sound) for name, sound in sounds.items()}
    rng = np.random.default_rng(1947)
    for part, casts in CASTS.items():
        for cast in map(str.split, casts):
            spliced, name = turns(sounds, cast, rng), "-".join(cast)
            plain, matched = (np.concatenate([of[who][a:b] for who, a, b in spliced]) for of in (sounds, narrow))
            conditions = {
                "spliced": plain,
                # One band, one level, and one hiss 25 dB down that covers each recording's own.
                "matched": 0.05 * (matched + telephone(rng.standard_normal(len(matched))) * 10 ** (-25 / 20)),
                "worn": wear(matched, 10, rng),
            }
            lines, at = [], 0
            for who, start, end in spliced:
                lines.append(f"SPEAKER {name} 1 {at / RATE:.3f} {(end - start) / RATE:.3f} <NA> <NA> {who} <NA> <NA>\n")
                at += end - start
            for condition, sound in conditions.items():
                stem = out / f"{part}-{condition}" / name
                stem.parent.mkdir(parents=True, exist_ok=True)
                command = [*FFMPEG, *RAW, "-i", "-", "-sample_fmt", "s16", f"{stem}.flac"]
                subprocess.run(command, input=sound.astype(np.float32).tobytes(), check=True)
                stem.with_suffix(".rttm").write_text("".join(lines))


if __name__ == "__main__":
    main()
