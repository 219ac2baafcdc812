#!/usr/bin/env python3
"""usage: benches/desk.py HEARKEN

Times the staff's list among 20,000 made-up records, and watches the server's memory during a 1 GB upload.
It needs Linux and ffmpeg. Times are the server's CPU time, which other work on the machine disturbs least.
"""
import http.client
import json
import os
import random
import re
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

RECORDS, ROUNDS, MEGABYTES = 20_000, 10, 1_000
WORDS = "mill harbour farm church strike school winter market railway river".split()
hearken = [str(Path(sys.argv[1]).resolve()), "--no-meaning"]


def run(*arguments, typed=None):
    done = subprocess.run([*hearken, *arguments], input=typed, capture_output=True, text=True, check=True)
    return done.stdout.strip()


def plant():
    """One real recording, and records that borrow its transcript."""
    subprocess.run("ffmpeg -v error -f lavfi -i sine -t 1 tone.wav".split(), check=True)
    words = [{"word": "mill", "start": 0, "end": 0.9}]
    Path("tone.json").write_text(json.dumps({"duration": 1, "segments": [{"text": "mill", "words": words}]}))
    run("ingest", "tone.wav")
    choices = random.Random(1).choices
    with sqlite3.connect("index/archive.sqlite") as db:
        for n in range(RECORDS - 1):
            about = {
                "identifier": f"OH-{n}",
                "title": " ".join(choices(WORDS, k=4)),
                "description": " ".join(choices(WORDS, k=50)),
                "collection": f"Collection {n % 40}",
            }
            key = db.execute(
                "INSERT INTO recordings (id, sound_hash, file_name, description, transcript) VALUES (?, ?, ?, ?, 1)",
                (f"{n:016x}", f"{n:064x}", f"{n}.wav", json.dumps(about)),
            ).lastrowid
            sources = json.dumps({"catalogued": about, "disputed": []})
            db.execute("INSERT INTO records VALUES (?, ?, ?)", (key, sources, " ".join(about.values()).lower()))
        db.execute("DELETE FROM to_index")


def measure(server, token):
    site = http.client.HTTPConnection(json.loads(server.stdout.readline())["address"].removeprefix("http://"))

    def ask(path, body=None, headers={}):
        site.request("POST" if body else "GET", path, body, {"Authorization": f"Bearer {token}", **headers})
        answer = site.getresponse()
        assert answer.status < 400, answer.read()
        return answer.read().decode()

    def cpu_ms():
        ticks = Path(f"/proc/{server.pid}/stat").read_text().split()[13:15]
        return sum(map(int, ticks)) * 1000 / os.sysconf("SC_CLK_TCK")

    def memory_mb(name):
        return int(re.search(rf"{name}:\s+(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]) / 1000

    assert re.search(r"20,?000 recordings", ask("/desk/recordings"))
    for query in ["", "?words=mill+77", "?order=title&page=300", "?needs=date&collection=Collection+3"]:
        before = cpu_ms()
        for _ in range(ROUNDS):
            ask(f"/desk/recordings{query}")
        print(f"/desk/recordings{query}: {(cpu_ms() - before) / ROUNDS:.0f} ms")

    part = '--cut\r\nContent-Disposition: form-data; name="{}"{}\r\n\r\n'
    head = part.format("hold", "") + "on\r\n" + part.format("files", '; filename="long.wav"')
    body = [head.encode(), *[os.urandom(1_000_000)] * MEGABYTES, b"\r\n--cut--\r\n"]
    Path(f"/proc/{server.pid}/clear_refs").write_text("5")  # Forgets the peak so far.
    before = memory_mb("VmRSS")
    ask("/desk/upload", body, {"Content-Type": "multipart/form-data; boundary=cut"})
    assert next(Path("index/uploads").glob("*/long.wav")).stat().st_size == MEGABYTES * 1_000_000
    print(f"upload: {before:.0f} MB before, {memory_mb('VmHWM'):.0f} MB at most")


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    plant()
    run("user", "add", "bench", "--role", "editor", typed="not a real password\n")
    token = run("user", "token", "add", "bench")
    serve = [*hearken, "serve", "--json", "--listen", "127.0.0.1:0", "--log-level", "warn"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE) as server:
        try:
            measure(server, token)
        finally:
            server.terminate()
