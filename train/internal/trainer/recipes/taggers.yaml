# Sequence labelling: section 2.2 and appendix C of the paper, and its Table 8.
_tagger:
  extends: _defaults
  family: tagger
  architecture: bert
  batch: 32
  epochs: 10
  learning_rate: 1e-5
  warmup_steps: 1000
  tiny:
    tune_cutoff: true

tagger-transformer:
  extends: _tagger
  about: A tagger of BERT's shape, from random weights
  tokenizer: google-bert/bert-base-uncased
  random: all
  learning_rate: 3e-5
  warmup_steps: 2000

tagger-transformer-crf:
  extends: tagger-transformer
  about: The same with a CRF
  crf: true

tagger-bert:
  extends: _tagger
  about: A tagger on BERT
  base: google-bert/bert-base-uncased

tagger-bert-crf:
  extends: tagger-bert
  about: The same with a CRF
  crf: true
  warmup_steps: 2000

tagger-scibert:
  extends: _tagger
  about: A tagger on SciBERT
  base: allenai/scibert_scivocab_uncased

tagger-scibert-crf:
  extends: tagger-scibert
  about: The same with a CRF
  crf: true
  warmup_steps: 2000

tagger-roberta:
  extends: _tagger
  about: A tagger on RoBERTa
  base: FacebookAI/roberta-base
  architecture: roberta

tagger-roberta-crf:
  extends: tagger-roberta
  about: The same with a CRF
  crf: true
  warmup_steps: 2000

tagger-encoder:
  extends: _tagger
  about: A tagger on the encoder of the trained generator given as --base
  epochs: 5

tagger-encoder-frozen:
  extends: tagger-encoder
  about: The same with the encoder frozen, and a CRF
  freeze: true
  crf: true
  learning_rate: 1e-3 # the paper gives none; 1e-5 hardly moves a lone linear layer
