#!/usr/bin/env python3
"""Make synthetic lectures with slides, and one worn voice to adapt to.

usage: lectures.py SHARED_DIR OUT_DIR      (needs what synthetic.py does)

The scripts in lectures/ were written for this by a language model. A block is a slide's lines and
then, after ">", what is said while it is up, with each keyword between asterisks.
"""
import gzip
import json
import random
import re
import sys
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
from synthetic import RATE, RAW, Damage, ffmpeg, hold_out, level, load_voice, old_tape, shortwave, speak, write_library

VOICES = {"tuning": ["ljspeech", "bryce"], "test": ["john", "kristin", "norman"]}
OFFICE = "http://schemas.openxmlformats.org"


def save(sound: np.ndarray, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    ffmpeg([*RAW, "-i", "-", "-sample_fmt", "s16", str(target)], level(sound, -24).astype(np.float32).tobytes())


def write_slides(slides: list[list[str]], target: Path) -> None:
    """Only the parts of a PPTX file that hold its text."""

    def links(kind: str, targets: list[str]) -> str:
        kind = f"{OFFICE}/officeDocument/2006/relationships/{kind}"
        each = "".join(f'<Relationship Id="r{n}" Type="{kind}" Target="{to}"/>' for n, to in enumerate(targets))
        return f"<Relationships>{each}</Relationships>"

    with zipfile.ZipFile(target, "w") as package:
        package.writestr("_rels/.rels", links("officeDocument", ["ppt/show.xml"]))
        package.writestr("ppt/_rels/show.xml.rels", links("slide", [f"{n}.xml" for n in range(len(slides))]))
        order = "".join(f'<sldId r:id="r{n}"/>' for n in range(len(slides)))
        package.writestr("ppt/show.xml", f'<presentation xmlns:r="r">{order}</presentation>')
        for number, lines in enumerate(slides):
            text = "".join(f"<p><t>{escape(line)}</t></p>" for line in lines)
            package.writestr(f"ppt/{number}.xml", f"<sld>{text}</sld>")


def lectures(out: Path, worn: Damage, noise: np.random.Generator) -> None:
    for name, voices in VOICES.items():
        keywords: set[str] = set()
        for number, file in enumerate(sorted(Path(__file__).with_suffix("").glob(f"{name}-*.txt"))):
            blocks = [block.lstrip("# ").split("\n> ") for block in file.read_text().strip().split("\n\n")]
            said = [script.replace("*", "") for _, script in blocks]
            keywords.update(word for _, script in blocks for word in re.findall(r"\*(.+?)\*", script))
            voice = load_voice(voices[number % len(voices)])
            parts = [speak(voice, text) for text in said]
            starts = np.cumsum([0] + [len(part) / RATE for part in parts[:-1]])
            speech = np.concatenate(parts)
            for kind, sound in [("clean", speech), ("worn", worn(speech, noise))]:
                target = out / f"{name}-{kind}" / f"{file.stem}.flac"
                save(sound, target)
                write_slides([lines.split("\n") for lines, _ in blocks], target.with_suffix(".pptx"))
            (out / "references" / file.name).write_text(" ".join(said))
            (out / f"{file.stem}.times.txt").write_text("".join(f"{start:.2f}\n" for start in starts))
        (out / f"{name}-keywords.txt").write_text("\n".join(sorted(keywords)))


def one_voice(out: Path, documents: list[dict[str, str]], name: str, damage: Damage, noise: np.random.Generator) -> None:
    """Twenty minutes with their text beside them, and eight more of other documents."""
    voice, choice = load_voice(VOICES[name][-1]), random.Random(name)
    for part, minutes in [("taught", 20), ("other", 8)]:
        seconds, folder = 0.0, out / f"voice-{name}" / part
        while seconds < 60 * minutes - 30:
            document = next(hold_out(documents, choice.randrange(1930, 1990, 10), 1, choice))
            sound, stem = damage(speak(voice, document["text"]), noise), f"{name}-{part}-{round(seconds):04}"
            save(sound, folder / f"{stem}.flac")
            for place in [out / "references"] + [folder] * (part == "taught"):
                (place / f"{stem}.txt").write_text(document["text"])
            seconds += len(sound) / RATE
        rows = "".join(f"{file.name},{name}\n" for file in sorted(folder.glob("*.flac")))
        (folder / "catalogue.csv").write_text(f"file,speaker\n{rows}")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    shared, out = map(Path, sys.argv[1:])
    sys.path.append(str(shared / "tools"))
    from wear import wear

    (out / "references").mkdir(parents=True, exist_ok=True)
    noise = np.random.default_rng(2011)
    lectures(out, lambda speech, rng: wear(speech, 3, rng), noise)
    files = sorted((shared / "data/text").glob("*.jsonl.gz"))
    documents = [json.loads(line) for file in files for line in gzip.open(file)]
    one_voice(out, documents, "tuning", shortwave, noise)
    one_voice(out, documents, "test", old_tape, noise)
    write_library(documents, out / "references", out / "library.jsonl")


if __name__ == "__main__":
    main()
