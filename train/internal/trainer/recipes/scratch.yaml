# The generators that learn from scratch and copy words: section 3.2 of the paper, which ran their authors' code.
_copy:
  extends: _defaults
  family: copy
  vocab_words: 50000
  prompt: "{title} {abstract}"
  max_target_tokens: 60
  batch: 12
  micro_batch: 12
  epochs: 20
  schedule: halving
  weight_decay: 0
  patience: 4
  tiny:
    vocab_words: 5000
    encoder_layers: 1
    decoder_layers: 1
    max_source_tokens: 128
    micro_batch: 16
    schedule: linear
    warmup_steps: 30

_recurrent:
  extends: _copy
  embedding: 100
  width: 300
  decoder_layers: 1
  heads: 1
  learning_rate: 1e-3
  tiny:
    embedding: 64
    heads: 1
    learning_rate: 5e-3

catseq:
  extends: _recurrent
  about: CatSeq from nothing, a GRU that copies and writes its phrases as one sequence
  architecture: catseq
  encoder_layers: 1
  eval_steps: 4000

exhird:
  extends: _recurrent
  about: ExHiRD-h from nothing, with a GRU for phrases, one for words, and hard exclusion
  architecture: exhird
  prompt: "{title} [sep] {abstract}"
  encoder_layers: 2
  max_phrases: 20
  max_phrase_words: 6
  max_target_tokens: 161 # each phrase has a mark at either end
  exclusion_window: 1
  dropout: 0
  batch: 10
  micro_batch: 10
  steps: 300000
  eval_steps: 2500

copy-transformer:
  extends: _copy
  about: A Transformer from nothing that copies
  architecture: copy-transformer
  embedding: 512
  width: 512
  encoder_layers: 6
  decoder_layers: 6
  heads: 8
  feed_forward: 2048
  learning_rate: 1e-4
  eval_steps: 8000
  tiny:
    embedding: 64
    feed_forward: 256
    learning_rate: 2e-3

settrans:
  extends: copy-transformer
  about: SetTrans from nothing, in which control codes write the phrases side by side
  architecture: settrans
  max_phrases: 20
  max_phrase_words: 6
  max_target_tokens: 140
  assign_steps: 2
  null_present: 0.2
  null_absent: 0.1
