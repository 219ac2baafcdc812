#!/usr/bin/env python3
"""Make ten minutes of synthetic speech whose word times are known, from Piper's phoneme durations.

usage: timed_speech.py SHARED_DIR REFERENCES OUT_DIR      (needs what synthetic.py needs, and onnx)

REFERENCES is the folder of that name that synthetic.py makes. Each recording in OUT_DIR gets a
NAME.truth of [word, start in seconds] pairs. Tuning and test share no text, voice or damage.
"""
import difflib
import json
import sys
from pathlib import Path

import numpy as np
from piper import PiperVoice
from synthetic import RATE, RAW, Damage, crowded_hall, ffmpeg, level, load_voice, old_tape, shortwave

NOT_SOUNDS = set("^$ ,.;:?!\"")


def speak_timed(voice: PiperVoice, text: str) -> tuple[np.ndarray, list[tuple[str, float]]]:
    rate, parts, said, starts = voice.config.sample_rate, [], [], []
    for chunk in voice.synthesize(text, include_alignments=True):
        at = sum(map(len, parts))
        for aligned in chunk.phoneme_alignments or []:
            if aligned.phoneme not in NOT_SOUNDS:
                said.append(aligned.phoneme)
                starts.append(at / rate)
            at += int(aligned.num_samples)
        parts += [chunk.audio_float_array, np.zeros(rate // 3, np.float32)]
    # The voice runs some words together, so each is found by its sounds when said alone.
    alone: list[str] = []
    firsts = []
    for word in text.split():
        firsts.append(len(alone))
        alone += [sound for part in voice.phonemize(word) for sound in part if sound not in NOT_SOUNDS]
    places = []
    for _, first, end, other, other_end in difflib.SequenceMatcher(None, alone, said, autojunk=False).get_opcodes():
        places += [min(other + step, max(other, other_end - 1), len(said) - 1) for step in range(end - first)]
    truth = [(word, starts[places[min(first, len(places) - 1)]]) for word, first in zip(text.split(), firsts)]
    sound = ffmpeg(["-f", "f32le", "-ar", str(rate), "-i", "-", *RAW, "-"], np.concatenate(parts).tobytes())
    return np.frombuffer(sound, np.float32), truth


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    shared, references, out = map(Path, sys.argv[1:])
    sys.path.append(str(shared / "tools"))
    from wear import wear

    def worn_disc(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return wear(speech, 2, rng)

    sets: list[tuple[str, list[str], list[Damage | None]]] = [
        ("tuning", ["ljspeech", "bryce"], [None, worn_disc, worn_disc]),
        ("test", ["john", "kristin", "norman"], [None, None, None, shortwave, crowded_hall, old_tape]),
    ]
    out.mkdir(parents=True, exist_ok=True)
    noise = np.random.default_rng(1980)
    for name, voice_names, damages in sets:
        voices = [load_voice(voice, timed=True) for voice in voice_names]
        for number, (damage, text) in enumerate(zip(damages, sorted(references.glob(f"{name}-*"))[::7])):
            sound, truth = speak_timed(voices[number % len(voices)], text.read_text())
            stem = out / f"{name}-{'worn' if damage else 'clean'}-{number}"
            sound = level(damage(sound, noise) if damage else sound, -24)
            ffmpeg([*RAW, "-i", "-", "-ar", str(RATE), f"{stem}.flac"], sound.astype(np.float32).tobytes())
            stem.with_suffix(".truth").write_text(json.dumps(truth))


if __name__ == "__main__":
    main()
