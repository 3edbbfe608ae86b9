"""Converts a Hugging Face folder for CTranslate2, with weights in int8.

Usage: convert.py MODEL OUTPUT
"""

import sys

import transformers
from ctranslate2.converters import TransformersConverter  # type: ignore[import-not-found]

if __name__ == "__main__":
    # The converter reads a setting that only the configs of older checkpoints have.
    transformers.BartConfig.normalize_before = False  # type: ignore[attr-defined]
    converter = TransformersConverter(sys.argv[1], copy_files=["tokenizer.json"])
    converter.convert(sys.argv[2], quantization="int8")
