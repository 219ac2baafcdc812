#!/usr/bin/env python3
"""Make synthetic period speech: Piper voices read held-out text, and the sound is then damaged.

usage: synthetic.py SHARED_DIR OUT_DIR      (needs ffmpeg, numpy, piper-tts and huggingface_hub)

OUT_DIR/tuning and OUT_DIR/test share no document, voice or kind of damage. OUT_DIR/references has
what was read, and OUT_DIR/library.jsonl is the shared text without the documents that it came from
and without any other paragraph that quotes it.
"""
import csv
import gzip
import json
import random
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice

RATE = 16_000
RAW = ["-ac", "1", "-ar", str(RATE), "-f", "f32le"]
DECADES = range(1930, 1990, 10)
# The sources that were spoken aloud, in standard spelling.
SPOKEN = ("miller", "sotu", "news-conferences", "weekly-radio", "ungdc")
PASSAGE_WORDS = 165
QUOTATION_WORDS = 10
Document = dict[str, str]
Damage = Callable[[np.ndarray, np.random.Generator], np.ndarray]


def ffmpeg(arguments: list[str], data: bytes) -> bytes:
    command = ["ffmpeg", "-v", "error", "-y", *arguments]
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout


def filtered(sound: np.ndarray, graph: str) -> np.ndarray:
    data = ffmpeg([*RAW, "-i", "-", "-af", graph, *RAW, "-"], sound.astype(np.float32).tobytes())
    return np.frombuffer(data, np.float32)


def level(sound: np.ndarray, decibels: float = 0.0) -> np.ndarray:
    return sound / np.sqrt(np.mean(sound**2)) * 10 ** (decibels / 20)


def shortwave(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Fading, static and a whistle, in a narrow band."""
    time = np.arange(len(speech)) / RATE
    fading = 1 + 0.45 * np.sin(2 * np.pi * rng.uniform(0.2, 0.6) * time)
    whistle = level(np.sin(2 * np.pi * rng.uniform(900, 2000) * time), -14)
    mix = level(speech * fading) + level(rng.standard_normal(len(time)), 2) + whistle
    return filtered(mix, "highpass=300,highpass=300,lowpass=2700,lowpass=2700,lowpass=2700")


def crowded_hall(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A long echo, and a murmur made of the speech played backwards."""
    hall = rng.standard_normal(RATE) * np.exp(-np.arange(RATE) / 1800) * 0.022
    hall[0] = 1
    size = len(speech) + RATE
    echoed = np.fft.irfft(np.fft.rfft(speech, size) * np.fft.rfft(hall, size), size)[: len(speech)]
    murmur = np.sum([np.roll(echoed[::-1], rng.integers(len(speech))) for _ in range(12)], axis=0)
    return level(echoed) + level(murmur, -7)


def old_tape(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Wow, dropouts, overload and hiss, kept as a small MP3."""
    index = np.arange(len(speech))
    wavering = np.interp(index + 70 * np.sin(2 * np.pi * 0.9 * index / RATE), index, speech)
    contact = np.repeat(rng.random(len(speech) // 640 + 1) > 0.06, 640)[: len(speech)]
    dull = filtered(np.clip(level(wavering), -1, 1) * contact, "lowpass=1800")
    mix = 0.05 * (level(dull) + level(rng.standard_normal(len(dull)), -3))
    small = ffmpeg([*RAW, "-i", "-", "-b:a", "16k", "-f", "mp3", "-"], mix.astype(np.float32).tobytes())
    return np.frombuffer(ffmpeg(["-i", "-", *RAW, "-"], small), np.float32)


def speak(voice: PiperVoice, text: str) -> np.ndarray:
    rate = voice.config.sample_rate
    pause = np.zeros(rate // 3, np.float32)
    sound = np.concatenate([part for chunk in voice.synthesize(text) for part in (chunk.audio_float_array, pause)])
    return np.frombuffer(ffmpeg(["-f", "f32le", "-ar", str(rate), "-i", "-", *RAW, "-"], sound.tobytes()), np.float32)


def load_voice(name: str, timed: bool = False) -> PiperVoice:
    path = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    model, settings = (hf_hub_download("rhasspy/piper-voices", path + end) for end in ("", ".json"))
    return PiperVoice.load(model, settings, include_alignments=timed)


def passage(text: str, rng: random.Random) -> str:
    """Whole sentences from anywhere but the end, or nothing if a voice could not read them as written."""
    sentences = re.split(r"(?<=[a-z]{3}[.?!])\s+", text)
    words: list[str] = []
    for sentence in sentences[rng.randrange(len(sentences)) :]:
        words += sentence.replace("--", ", ").replace("—", ", ").split()
        if len(words) >= PASSAGE_WORDS:
            break
    chosen = " ".join(words)
    readable = re.fullmatch(r"[A-Za-z0-9 ,.;:?!'’\"-]+", chosen) and len(words) < 1.3 * PASSAGE_WORDS
    return chosen if readable and len(words) >= PASSAGE_WORDS else ""


def hold_out(documents: list[Document], decade: int, count: int, rng: random.Random) -> Iterator[Document]:
    """Takes documents out of the list, from each source in turn, cut down to a passage."""
    while count:
        for source in SPOKEN:
            pool = [d for d in documents if d["id"].startswith(source) and int(d["date"][:3]) * 10 == decade]
            if count and pool and (text := passage((document := rng.choice(pool))["text"], rng)):
                documents.remove(document)
                count -= 1
                yield {**document, "text": text}


def runs(text: str) -> Iterator[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return zip(*(words[start:] for start in range(QUOTATION_WORDS)))


def write_library(documents: list[Document], references: Path, target: Path) -> None:
    quoted = {run for file in references.iterdir() for run in runs(file.read_text())}
    with target.open("w") as library:
        for document in documents:
            kept = [line for line in document["text"].split("\n") if quoted.isdisjoint(runs(line))]
            if kept:
                print(json.dumps({**document, "text": "\n".join(kept)}), file=library)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    shared, out = map(Path, sys.argv[1:])
    sys.path.append(str(shared / "tools"))
    from wear import wear

    def worn_disc(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return wear(speech, rng.uniform(0, 4), rng)

    sets: list[tuple[str, int, list[str], list[Damage]]] = [
        ("tuning", 5, ["ljspeech", "bryce"], [worn_disc]),
        ("test", 11, ["john", "kristin", "norman"], [shortwave, crowded_hall, old_tape]),
    ]
    files = sorted((shared / "data/text").glob("*.jsonl.gz"))
    documents = [json.loads(line) for file in files for line in gzip.open(file)]
    choice, noise = random.Random(1930), np.random.default_rng(1980)
    (out / "references").mkdir(parents=True, exist_ok=True)
    for name, per_decade, voice_names, damages in sets:
        (out / name).mkdir(exist_ok=True)
        voices = [load_voice(voice) for voice in voice_names]
        held = [d for decade in DECADES for d in hold_out(documents, decade, per_decade, choice)]
        rows = [["file", "title", "speaker", "date"]]
        for number, document in enumerate(held):
            damage = damages[number // len(voices) % len(damages)]
            stem = f"{name}-{number:02}-{document['date'][:4]}-{damage.__name__}"
            sound = level(damage(speak(voices[number % len(voices)], document["text"]), noise), -24)
            target = ["-sample_fmt", "s16", str(out / name / f"{stem}.flac")]
            ffmpeg([*RAW, "-i", "-", *target], sound.astype(np.float32).tobytes())
            (out / "references" / f"{stem}.txt").write_text(document["text"])
            rows.append([f"{stem}.flac", f"{document['title']} (synthetic)", document["speaker"], document["date"]])
        with (out / name / "catalogue.csv").open("w", newline="") as catalogue:
            csv.writer(catalogue).writerows(rows)
    write_library(documents, out / "references", out / "library.jsonl")


if __name__ == "__main__":
    main()
