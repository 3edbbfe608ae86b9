# The paper's questions at a size for two CPU cores: every family once, a low-resource curve, and two BERT2BERT splits.
#   pipeline run study --config studies/small.yaml
title: The study on two CPU cores
data: ../shared/data
output: study-output/small
jobs: 2
device: cpu

train: train/acm # cleared of the test sets and of the validation papers
valid: train/kp20k_small/valid_src.txt.gz
test:
  KP20k: benchmarks/kp20k/first1000/test_src.txt.gz
  Inspec: benchmarks/inspec/test_src.txt.gz
  Krapivin: benchmarks/krapivin/test_src.txt.gz
  NUS: benchmarks/nus/test_src.txt.gz
  SemEval: benchmarks/semeval/test_src.txt
from: the public data sets that docs/study.md lists
prep: {vocab-size: 4000}

seeds: 1
sizes: 16000
set: {dropout: 0, batch: 16, micro_batch: 16, valid_rows: 192, score_papers: 0, checkpoint_minutes: 2}

systems: # the cheap ones first
  YAKE:
  MultipartiteRank:
  Kea:
  Ranker: {recipe: ranker, seeds: [1, 2, 3], sizes: 4000, predict: {top-k: 5}}

  BERT-tiny tagger:
    recipe: tagger-bert
    base: google/bert_uncased_L-2_H-128_A-2
    set: &tiny-tagger {max_source_tokens: 256, tune_cutoff: true, learning_rate: 5e-4, warmup_steps: 20}
  The same from random weights:
    recipe: tagger-transformer
    base: google/bert_uncased_L-2_H-128_A-2
    set: {<<: *tiny-tagger, learning_rate: 1e-3}

  Tiny SciBART pre-training:
    recipe: scibart-pretrain
    size: tiny
    set: &tiny-bart {max_source_tokens: 64, max_target_tokens: 48, learning_rate: 2e-3, eval_steps: 400, steps: 1600}
  Tiny SciBART:
    recipe: scibart
    size: tiny
    base: Tiny SciBART pre-training
    set: {<<: *tiny-bart, steps: 1000}
  Tiny SciBART, not pre-trained:
    recipe: scibart
    size: tiny
    base: Tiny SciBART pre-training
    set: {<<: *tiny-bart, steps: 1000, random: all}
    paper: none

  CatSeq: {size: tiny, set: &from-scratch {steps: 1500, eval_steps: 500}}
  ExHiRD-h: {recipe: exhird, size: tiny, set: *from-scratch, predict-on: {Inspec: {exclusion-window: 4}}}
  Copy Transformer: {recipe: copy-transformer, size: tiny, set: *from-scratch}
  SetTrans: {size: tiny, set: *from-scratch}

  BERT-tiny, masked:
    recipe: bert-g
    base: google/bert_uncased_L-2_H-128_A-2
    sizes: 32000
    set: &tiny-writer {max_source_tokens: 64, max_target_tokens: 32, learning_rate: 1e-3, warmup_steps: 100, steps: 2000, eval_steps: 500}
  BERT2BERT 2+1:
    recipe: b2b-8+4
    base: google/bert_uncased_L-2_H-128_A-2
    sizes: 32000
    set: {<<: *tiny-writer, encoder_layers: 2, decoder_layers: 1}
  BERT2BERT 1+2:
    recipe: b2b-4+8
    base: google/bert_uncased_L-2_H-128_A-2
    sizes: 32000
    set: {<<: *tiny-writer, encoder_layers: 1, decoder_layers: 2}

  MiniLM-L6 tagger:
    recipe: tagger-bert
    base: sentence-transformers/all-MiniLM-L6-v2
    sizes: 4000
    set: {max_source_tokens: 256, tune_cutoff: true, batch: 8, steps: 380, warmup_steps: 25, learning_rate: 3e-4, eval_steps: 380}
  t5-small:
    recipe: t5
    base: google-t5/t5-small
    sizes: 4000
    set: {max_source_tokens: 128, max_target_tokens: 48, batch: 8, steps: 230, warmup_steps: 20, learning_rate: 1e-3, valid_rows: 32}

tables:
  families:
    title: Every family once
    systems: [YAKE, MultipartiteRank, Kea, Ranker, MiniLM-L6 tagger, CatSeq, ExHiRD-h, Copy Transformer, SetTrans,
      "BERT-tiny, masked", BERT2BERT 2+1, Tiny SciBART, t5-small]
  pre-training:
    title: In-domain pre-training
    tests: KP20k
    against: Tiny SciBART, not pre-trained
    systems: [Tiny SciBART, "Tiny SciBART, not pre-trained"]
  depth:
    title: A deep encoder against a deep decoder
    against: BERT2BERT 1+2
    systems: [BERT2BERT 2+1, BERT2BERT 1+2]

figures:
  low-resource:
    title: Learning from few papers
    kind: curve
    systems: [YAKE, BERT-tiny tagger, The same from random weights]
    sizes:
      250: {epochs: 8}
      1000: {epochs: 4}
      4000: {epochs: 2}
      16000: {epochs: 1}
  speed:
    title: The speed of the two splits
    kind: speed
    systems: [BERT2BERT 2+1, BERT2BERT 1+2]
    papers: 200
    runs:
      batch 1: {batch: 1}
  examples:
    title: Example outputs
    kind: examples
    systems: [Ranker, MiniLM-L6 tagger, CatSeq, SetTrans, Tiny SciBART, t5-small]
