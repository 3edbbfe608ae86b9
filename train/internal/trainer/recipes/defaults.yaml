# What every recipe starts from. docs/training.md explains each setting.
# A recipe's `tiny` block applies with --size tiny, after those of the recipes it extends.
# Names that start with _ are only there to be extended.
_defaults:
  random: none
  encoder_layers: 12
  width: 768
  heads: 12
  feed_forward: 3072
  positions: 512
  prompt: "{title} [sep] {abstract}"
  normalise: auto
  max_source_tokens: 512
  max_target_tokens: 128
  mask_ratio: 0.3
  span_mean: 3.5
  random_share: 0.1
  dropout: 0.1
  schedule: linear
  power: 1
  weight_decay: 0.01
  beta1: 0.9
  beta2: 0.999
  epsilon: 1e-8
  clip_norm: 1
  precision: auto
  compile: auto
  patience: 3
  checkpoint_minutes: 10
  score_papers: 200
  tiny:
    encoder_layers: 2
    decoder_layers: 2
    width: 128
    heads: 4
    feed_forward: 512
    max_source_tokens: 256
    batch: 16
    steps: 1000
    eval_steps: 250
    warmup_steps: 100
    learning_rate: 1e-3
    dropout: 0
