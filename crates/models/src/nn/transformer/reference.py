#!/usr/bin/env python3
"""Prints reference.json: the subwords and vectors that the transformers library gives under a BERT-style encoder.

Every 61st dimension is kept, which is enough to show any fault.
"""

import json

import torch
from transformers import AutoModel, AutoTokenizer

NAME = "sentence-transformers/all-MiniLM-L6-v2"
SENTENCES = ["The heron caught a fish .", "Yes", "Zoë e-mailed antidisestablishmentarians $ 1,234.50 ( in 東京 ) 🙂 !"]

tokenizer = AutoTokenizer.from_pretrained(NAME)
model = AutoModel.from_pretrained(NAME).eval()
lines: list[str] = []
for sentence in SENTENCES:
    given = tokenizer(sentence.split(), is_split_into_words=True, return_tensors="pt")
    with torch.no_grad():
        states = model(**given).last_hidden_state[0]
    values = [round(value, 4) for value in states[:, ::61].flatten().tolist()]
    lines.append(json.dumps([sentence, given["input_ids"][0].tolist(), values], ensure_ascii=False))
print("[\n" + ",\n".join(lines) + "\n]")
