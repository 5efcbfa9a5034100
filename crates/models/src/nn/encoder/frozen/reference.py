#!/usr/bin/env python3
"""Prints reference.json: what the transformers library gives for some sentences, to hold the encoder against.

Every 97th dimension is kept, which is enough to show any fault.
"""

import json

import torch
from transformers import AutoModel, AutoTokenizer

NAME = "FacebookAI/roberta-base"
SENTENCES = [
    "The astronomer saw the comet with the telescope .",
    "Yes",
    "Zoë did n't e-mail antidisestablishmentarians $ 1,234.50 ( in 東京 ) 🙂 !",
    "Type <mask> or </s> here",
]

tokenizer = AutoTokenizer.from_pretrained(NAME, add_prefix_space=True, split_special_tokens=True)
model = AutoModel.from_pretrained(NAME, add_pooling_layer=False).eval()
lines = []
for words in map(str.split, SENTENCES):
    given = tokenizer(words, is_split_into_words=True, return_tensors="pt")
    with torch.no_grad():
        states = model(**given).last_hidden_state[0]
    firsts = [given.word_ids().index(word) for word in range(len(words))]
    values = [round(value, 4) for value in states[firsts, ::97].flatten().tolist()]
    lines.append(json.dumps([words, values], ensure_ascii=False))
print("[\n" + ",\n".join(lines) + "\n]")
