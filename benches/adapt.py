#!/usr/bin/env python3
"""How right a harvest from a damaged transcript is, and what an adapter gains on other passages.

usage: adapt.py HEARKEN SHARED_DIR LECTURES_DIR [tuning|test]

LECTURES_DIR is what lectures.py made, with its library added to the archive LECTURES_DIR/index.
"""
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path


def damaged(words: list[str], others: list[str], rng: random.Random) -> list[str]:
    """A fifth of the words are replaced, left out or given a neighbour, in equal parts."""
    choices = (lambda word: [rng.choice(others)], lambda word: [], lambda word: [word, rng.choice(others)])
    return [new for word in words for new in (rng.choice(choices)(word) if rng.random() < 0.2 else [word])]


def main() -> None:
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    (program, shared, made), name = (Path(one).resolve() for one in sys.argv[1:4]), "".join(sys.argv[4:]) or "test"
    sys.path.append(str(shared / "tools"))
    import jiwer
    from score import counts, normalise, rates

    def hearken(*arguments: object) -> dict:
        command = [program, "--json", "--no-meaning", "--archive", made / "index", *map(str, arguments)]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=True).stdout)

    def harvest(files: list[Path], references: Path, scratch: Path) -> str:
        """A clip's words are scored against the stretch of the true text that fits them best."""
        texts = {file: (references / f"{file.stem}.txt").read_text() for file in files}
        rng, others = random.Random(5), " ".join(texts.values()).split()
        scratch.mkdir()
        for file, text in texts.items():
            shutil.copy(file, scratch)
            (scratch / f"{file.stem}.txt").write_text(" ".join(damaged(text.split(), others, rng)))
        result, truth, words, errors = hearken("harvest", scratch, "--out", scratch / "out"), normalise(" ".join(others)).split(), 0, 0
        for line in (scratch / "out/nemo-manifest.json").open():
            clip = normalise(json.loads(line)["text"]).split()
            starts = sorted(range(len(truth)), key=lambda at: -sum(a == b for a, b in zip(clip, truth[at : at + len(clip)])))[:3]
            spans = [truth[max(0, at + a) : at + len(clip) + b] for at in starts for a in range(-2, 3) for b in range(-2, 3)]
            edits = (jiwer.process_words(" ".join(span), " ".join(clip)) for span in spans if span)
            words, errors = words + len(clip), errors + min(one.substitutions + one.deletions + one.insertions for one in edits)
        return f"{100 - 100 * errors / words:.1f}% of {words} right, a yield of {100 * result['harvested_words'] / result['words']:.0f}%"

    def errors_on_other_passages(out: Path) -> str:
        hearken("transcribe", voice / "other", "--out", out)
        each = (counts((made / "references" / file.name).read_text(), file.read_text()) for file in out.iterdir())
        return "WER {wer}, TER {ter}, of {words} words".format(**rates(sum(each, Counter())))

    voice, real = made / f"voice-{name}", shared / "data/audio"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for title, files, references in [
            ("Real speech, worn", sorted((real / "worn").glob("[12]*")), real / "references"),
            ("Synthetic, worn", sorted((voice / "other").glob("*.flac")), made / "references"),
        ]:
            print(f"Harvest. {title}: {harvest(files, references, scratch / title)}", flush=True)
        print("Before adapting:", errors_on_other_passages(scratch / "before"), flush=True)
        start = time.perf_counter()
        adapted = hearken("adapt", "--speaker", name, voice / "taught")
        harvested = adapted.pop("harvest")
        print(f"Adapting on {harvested['harvested_duration']:.0f} of {harvested['duration']:.0f} s took {time.perf_counter() - start:.0f} s: {adapted}")
        print("After:", errors_on_other_passages(scratch / "after"))


if __name__ == "__main__":
    main()
