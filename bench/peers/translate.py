"""Greedy decoding in int8 with CTranslate2, which sorts its batches by length itself."""

import sys
from argparse import Namespace
from pathlib import Path

from tokenizers import Tokenizer

from peers.inference import serve
from peers.timing import Work


def load(args: Namespace) -> Work:
    # Its converters import these if they can, which would count against its memory.
    sys.modules.update(torch=None, transformers=None)  # type: ignore[call-overload]
    import ctranslate2  # type: ignore[import-not-found]

    tokenizer = Tokenizer.from_file(str(Path(args.model) / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(args.input_tokens)
    translator = ctranslate2.Translator(
        args.model,
        compute_type="int8",
        inter_threads=args.replicas,
        intra_threads=args.cores // args.replicas,
    )

    def generate(prompts: list[str]) -> list[str]:
        results = translator.translate_batch(
            [encoding.tokens for encoding in tokenizer.encode_batch(prompts)],
            beam_size=1,
            max_batch_size=args.batch,
            max_decoding_length=args.output_tokens,
        )
        ids = ([tokenizer.token_to_id(token) for token in result.hypotheses[0]] for result in results)
        return [tokenizer.decode([i for i in row if i is not None]) for row in ids]

    return generate


if __name__ == "__main__":
    serve(load)
