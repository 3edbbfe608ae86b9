# Mask manipulation: section 2.3.2 of the paper, and its Table 8.
_masked:
  extends: _defaults
  family: masked
  architecture: bert
  max_source_tokens: 464
  max_target_tokens: 48
  mask_ratio: 0.8
  label_smoothing: 0.1
  batch: 64
  epochs: 6
  learning_rate: 1e-4
  warmup_steps: 4000

bert-g:
  extends: _masked
  about: BERT as a generator, by its attention mask
  base: google-bert/bert-base-uncased

roberta-g:
  extends: _masked
  about: RoBERTa as a generator, by its attention mask
  base: FacebookAI/roberta-base
  architecture: roberta

scibert-g:
  extends: _masked
  about: SciBERT as a generator, by its attention mask
  base: allenai/scibert_scivocab_uncased
  batch: 128
  warmup_steps: 2000

unilm:
  extends: _masked
  about: UniLM fine-tuned; the paper's UniLMv2 is not on the hub, so give it as --base
  base: microsoft/unilm-base-cased
  batch: 128
  warmup_steps: 2000
