#!/usr/bin/env python3
"""What the `transformers` implementation of Whisper tiny gives in fp32, to hold Hearken's against.

usage: whisper_reference.py RECORDING > whisper-reference.json

Needs ffmpeg, torch and transformers. The recording is repeated to fill 30 s.
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor

NAME = "openai/whisper-tiny"
# The start of a transcript, English, transcribing, and no timestamps.
PROMPT = [50258, 50259, 50359, 50363]


def numbers(recording: str) -> dict[str, object]:
    model = WhisperForConditionalGeneration.from_pretrained(NAME).eval()
    command = ["ffmpeg", "-v", "error", "-i", recording, "-ar", "16000", "-f", "f32le", "-"]
    samples = np.frombuffer(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout, np.float32)
    extract = WhisperProcessor.from_pretrained(NAME).feature_extractor
    features = extract(np.resize(samples, 30 * 16_000), sampling_rate=16_000, return_tensors="pt").input_features
    tokens = list(PROMPT)
    while True:
        scores = model(features, decoder_input_ids=torch.tensor([tokens])).logits[0].log_softmax(-1)
        if len(tokens) == 24:
            break
        tokens.append(int(scores[-1].argmax()))
    best = scores.topk(3)
    return {
        "recording": Path(recording).name,
        "features": [[i, [round(x, 4) for x in features[0, :, i].tolist()]] for i in [0, 1, 750, 1500, 2999]],
        "tokens": tokens,
        "likeliest": [
            [[token, round(score, 4)] for token, score in zip(*row, strict=True)]
            for row in zip(best.indices.tolist(), best.values.tolist(), strict=True)
        ],
    }


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    torch.set_grad_enabled(False)
    print(json.dumps(numbers(sys.argv[1]), separators=(",", ":")))
