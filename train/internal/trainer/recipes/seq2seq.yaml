# Encoder-decoder models: sections 2.3.1, 2.3.3 and 4.5 of the paper, and its Table 8.
_seq2seq:
  extends: _defaults
  family: seq2seq
  architecture: bart
  encoder_layers: 6
  decoder_layers: 6
  positions: 1024
  max_source_tokens: 1024
  batch: 64
  epochs: 15
  learning_rate: 6e-5
  warmup_steps: 2000
  schedule: polynomial

scibart-pretrain:
  extends: _seq2seq
  about: SciBART from nothing, by text infilling on prep's output
  family: pretrain
  max_source_tokens: 512
  batch: 2048
  steps: 250000
  eval_steps: 5000
  patience: 0
  learning_rate: 3e-4
  warmup_steps: 10000
  clip_norm: 0.1 # not in the paper; from its first author's nearest script

scibart-oagkx:
  extends: _seq2seq
  about: SciBART taught to write keyphrases on OAGKX, before fine-tuning
  base: uclanlp/scibart-base
  normalise: none
  batch: 256
  steps: 250000
  eval_steps: 5000
  patience: 0
  learning_rate: 3e-5

scibart:
  extends: _seq2seq
  about: SciBART fine-tuned; give --base for your own
  base: uclanlp/scibart-base
  batch: 32
  epochs: 10
  learning_rate: 3e-5

bart:
  extends: _seq2seq
  about: BART fine-tuned
  base: facebook/bart-base

keybart:
  extends: _seq2seq
  about: KeyBART fine-tuned
  base: bloomberg/KeyBART
  learning_rate: 3e-5

t5:
  extends: _seq2seq
  about: T5 fine-tuned
  base: google-t5/t5-base
  architecture: t5
  prompt: "generate keyphrases: {title} [sep] {abstract}"
