#!/usr/bin/env python3
"""What the `transformers` implementation of Parakeet gives in fp32, to hold Hearken's against.

usage: parakeet_reference.py numbers RECORDING > parakeet-reference.json
       parakeet_reference.py text WINDOW.f32...      (writes WINDOW.fp32 beside each)

Needs ffmpeg, torch, transformers and librosa.
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import torch
from transformers import AutoProcessor, ParakeetForTDT

NAME = "nvidia/parakeet-tdt-0.6b-v3"
MODEL = ParakeetForTDT.from_pretrained(NAME, attn_implementation="eager").eval()
PROCESSOR = AutoProcessor.from_pretrained(NAME)
torch.set_grad_enabled(False)


def inputs(samples: np.ndarray) -> dict[str, torch.Tensor]:
    return dict(PROCESSOR.feature_extractor(samples, sampling_rate=16_000, return_tensors="pt"))


def text(samples: np.ndarray) -> str:
    tokens = MODEL.generate(**inputs(samples)).sequences[0].tolist()
    return PROCESSOR.tokenizer.backend_tokenizer.decode(tokens, skip_special_tokens=True).strip()


def some_frames(frames: torch.Tensor) -> dict[str, object]:
    """The first two, the last and a few between, which covers both padded edges."""
    count = len(frames)
    chosen = [0, 1, count // 4, count // 2, 3 * count // 4, count - 1]
    return {"count": count, "frames": [[i, [round(x, 4) for x in frames[i].tolist()]] for i in chosen]}


def numbers(recording: str) -> dict[str, object]:
    command = ["ffmpeg", "-v", "error", "-i", recording, "-ar", "16000", "-f", "f32le", "-"]
    samples = np.frombuffer(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout, np.float32)
    given = inputs(samples)
    encoded = MODEL.encoder(**given)
    frames = MODEL.encoder_projector(encoded.last_hidden_state)[0, : int(encoded.attention_mask.sum())]
    return {
        "recording": Path(recording).name,
        "features": some_frames(given["input_features"][0, : int(given["attention_mask"].sum())]),
        "encoded": some_frames(frames),
        "text": text(samples),
    }


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["numbers", recording]:
            print(json.dumps(numbers(recording), separators=(",", ":")))
        case ["text", *windows]:
            for window in map(Path, windows):
                window.with_suffix(".fp32").write_text(text(np.fromfile(window, np.float32)))
        case _:
            sys.exit(__doc__)
