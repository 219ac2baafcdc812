#!/usr/bin/env python3
"""Time every command and page at two sizes, the second ten times the first.

usage: scale.py HEARKEN SHARED_DIR SMALL_ARCHIVE LARGE_ARCHIVE [PART]

`cargo bench --bench search` makes the archives, and they are changed here. Files that commands read
are made at both sizes too. PART chooses the rows whose names have it. Each figure is one run of a
command, or the middle of three requests for a page.
"""
import gzip
import json
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path

Timings = Iterator[tuple[str, float]]

# What should cost the same in any archive, in an order in which each can be done.
ONE_RECORDING = """
ingest one.wav
publish {id}
catalogue show {id}
edit {id} --set place=Leeds
correct show {id}
correct check {id} --all
correct edit one.wav {passage} --text 'The mill was shut.'
correct history {id}
correct speakers {id}
documents add notes.txt --recording {id}
seal one.wav 1 2
export transcripts {id} --out out-one
import captions.vtt --recording {id} --force --replace-corrections
restrict {id}
names add Nguyen --sounds win
"""
WHOLE_ARCHIVE = """
search 'railway strike'
status
catalogue list
seals
log
queue list
documents list
originals missing
correct replace railway railroad
publish --all
export catalogue
export transcripts --out out-all
export archive out-bag
backup out-backup
check --quick
reindex
remove {id} --yes
"""
FILES = """
transcribe speech.flac --plain
transcribe speech.flac
harvest speech.flac speech.txt --out out-clips
align heard.ctm said.txt
combine heard.ctm heard.ctm heard.ctm
eval transcripts --ref said.txt --hyp heard.ctm --keywords keywords.txt
eval speakers --ref turns.rttm --hyp turns.rttm
eval search --corpus corpus.jsonl --queries queries.jsonl --qrels qrels.tsv
texts add text.txt
texts list
documents add said.txt --collection Papers
names add keywords.txt
lm train text.txt --order 3 --out model.lm
lm perplexity model.lm said.txt
lm mix model.lm model.lm --out mixed.lm
"""
PAGES = """
/ /search /search?q=railway+strike /browse/speaker /recordings/{id} /recordings/{id}?q=mill /recordings/{id}/passage?from=0
/recordings/{id}/audio.mp3 /recordings/{id}/transcript.vtt /api/search?q=railway+strike /api/recordings/{id}/transcript
/api/recordings/{id}/similar /api/recordings/{id}/topics /sitemap.xml /iiif/collection /iiif/recordings/{id}/manifest
/iiif/collection/search?q=railway /oai?verb=ListRecords&metadataPrefix=oai_dc /health /metrics /accuracy /desk/recordings
/desk/recordings/{id} /desk/recordings/{id}/correct /desk/recordings/{id}/access /desk/recordings/{id}/history
/desk/recordings/{id}/documents /desk/replace?find=railway&with=railroad /desk/queue /desk/upload /desk/transcripts
/desk/suggestions /desk/originals /desk/export /desk/names /desk/log /desk/accounts
"""


def write_inputs(folder: Path, shared: Path, times: int) -> None:
    lines = gzip.open(next((shared / "data/text").glob("sotu*.jsonl.gz")), "rt")
    words = " ".join(json.loads(line)["text"] for line in lines).split()
    said = words[: 9_000 * times]
    paragraphs = [" ".join(words[at : at + 100]) for at in range(0, 20_000 * times, 100)]
    files = {
        "text.txt": " ".join(words[: 100_000 * times]),
        "said.txt": " ".join(said),
        "heard.ctm": "".join(f"said 1 {0.4 * at:.1f} 0.3 {word}\n" for at, word in enumerate(said) if at % 7),
        "keywords.txt": "\n".join([word for word in dict.fromkeys(words) if word.isalpha()][: 500 * times]),
        "turns.rttm": "".join(f"SPEAKER a 1 {5 * at} 4 <NA> <NA> s{at % 4} <NA> <NA>\n" for at in range(700 * times)),
        "corpus.jsonl": "".join(json.dumps({"_id": f"d{n}", "text": text}) + "\n" for n, text in enumerate(paragraphs)),
        "queries.jsonl": "".join(json.dumps({"_id": f"q{n}", "text": paragraphs[n][:60]}) + "\n" for n in range(50)),
        "qrels.tsv": "query-id\tcorpus-id\tscore\n" + "".join(f"q{n}\td{n}\t1\n" for n in range(50)),
        "speech.txt": (shared / "data/audio/references/1941-fdr-infamy.txt").read_text() * times,
        "notes.txt": "Notes on the mill.",
        "captions.vtt": "WEBVTT\n\n00:00.000 --> 00:03.000\nThe mill was shut.",
    }
    for name, content in files.items():
        (folder / name).write_text(content)
    speech = ["-stream_loop", str(times - 1), "-i", shared / "data/audio/historical/1941-fdr-infamy.mp3", "speech.flac"]
    one = ["-i", Path(__file__).parent.parent / "samples/1968-mill-interview.mp3", "-t", f"{8 + time.time() % 2}", "one.wav"]
    for arguments in (speech, one):
        subprocess.run(["ffmpeg", "-v", "error", *arguments], cwd=folder, check=True)


def pages(hearken: list[str], run: Callable[[str], dict], folder: Path, recording: str) -> Timings:
    name = f"timer{time.time_ns()}"
    subprocess.run([*hearken, "user", "add", name, "--role", "administrator"], input=b"a long password", capture_output=True, check=True)
    token = re.search(r'"token": "(.+?)"', json.dumps(run(f"user token add {name}")))[1]
    run("export settings --name Archive --email desk@example.org")
    serve = [*hearken, "serve", "--listen", "127.0.0.1:0", "--log-level", "warn"]
    with subprocess.Popen(serve, cwd=folder, stdout=subprocess.PIPE) as server:
        address, opener = json.loads(server.stdout.readline())["address"], urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def get(path: str) -> float:
            start = time.perf_counter()
            opener.open(urllib.request.Request(address + path, headers={"Authorization": f"Bearer {token}"})).read()
            return time.perf_counter() - start

        try:
            for path in PAGES.split():
                yield path, statistics.median(get(path.format(id=recording)) for _ in range(3))
            run(f"correct replace shut closed --recording {recording} --apply")
            yield "The first search after a correction", get("/api/search?q=railway+strike")
        finally:
            server.terminate()


def measure(program: str, shared: Path, archive: Path, times: int, part: str) -> Timings:
    with tempfile.TemporaryDirectory() as scratch:
        folder, known = Path(scratch), {"id": "", "passage": ""}
        write_inputs(folder, shared, times)
        hearken = [program, "--json", "--archive", str(archive)]

        def run(command: str, start: list[str] = hearken) -> dict:
            done = subprocess.run([*start, *shlex.split(command)], cwd=folder, capture_output=True, text=True)
            # These rightly find that made-up recordings have no files.
            if done.returncode and not command.startswith(("check", "backup", "export archive")):
                sys.exit(f"{command}: {done.stderr[-500:]}")
            return json.loads(done.stdout or "{}")

        def timed(commands: str, start: list[str]) -> Timings:
            for command in commands.strip().split("\n"):
                if part in command or commands is ONE_RECORDING:
                    if "{passage}" in command:
                        known["passage"] = run(f"correct show {known['id']}")["passages"][0]["passage"]
                    began = time.perf_counter()
                    result = run(command.format(**known), start)
                    yield command, time.perf_counter() - began
                    known["id"] = known["id"] or result["added"][0]["recording"]

        yield from timed(ONE_RECORDING, hearken)
        if part in PAGES:
            run(f"publish {known['id']}")
            yield from pages(hearken, run, folder, known["id"])
        yield from timed(WHOLE_ARCHIVE, hearken)
        yield from timed(FILES, [program, "--json", "--no-meaning"])


def main() -> None:
    if len(sys.argv) not in (5, 6):
        sys.exit(__doc__)
    program, shared, small, large = (Path(argument).resolve() for argument in sys.argv[1:5])
    first, second = (dict(measure(str(program), shared, *size, "".join(sys.argv[5:]))) for size in ((small, 1), (large, 10)))
    print("| Command or page | ms | At ten times the size | Ratio |\n|---|--:|--:|--:|")
    for name, seconds in first.items():
        print(f"| `{name}` | {1000 * seconds:.0f} | {1000 * second[name]:.0f} | {second[name] / seconds:.1f} |")


if __name__ == "__main__":
    main()
