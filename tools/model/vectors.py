"""A vector for each of the commonest English words, from all-MiniLM-L6-v2 (Apache 2.0), in fewer dimensions."""

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from askwise.english.words import common_words, words

MODEL = "Xenova/all-MiniLM-L6-v2"
COMMONEST, DIMENSIONS = 24_000, 96


def encode(texts):
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer = tokenizer.compile()
    by_length, vectors = {}, np.zeros((len(texts), 384), np.float32)
    for number, text in enumerate(texts):
        ids = [each for each in tokenizer.encode(text).ids if each]
        by_length.setdefault(len(ids), []).append((number, ids))
    for group in by_length.values():
        for start in range(0, len(group), 512):
            numbers, ids = map(np.array, zip(*group[start : start + 512], strict=True))
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            vectors[numbers] = session.run(None, inputs)[0].mean(axis=1)
    return vectors


def word_vectors(others):
    """The words as askwise's tokeniser gives them, and their vectors, each of length 127 in bytes."""
    vocabulary = sorted({word for each in common_words(COMMONEST) for word in words(each)} | set(others))
    vectors = encode(vocabulary)
    vectors -= vectors.mean(axis=0)
    vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, :DIMENSIONS]
    return vocabulary, np.round(127 * vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.int8)
