# Every system of the paper, under the name that it has there. A study runs only those that its tables and figures show.
# The recipes have the hyperparameters of Table 8, and each learns from the data set that it is tested on.
include: data.yaml
seeds: [1, 2, 3]

systems:
  # Extraction baselines (appendix E)
  KP-Miner: {model: kpminer}
  YAKE: {model: yake}
  TextRank: {model: textrank}
  PositionRank: {model: positionrank}
  MultipartiteRank: {model: multipartiterank}
  EmbedRank: {model: embedrank}
  SIFRank+: {model: sifrank}
  Liang et al. (2021): {model: liang}
  Kea: {model: kea}

  # Taggers (section 2.2)
  Transformer tagger: {recipe: tagger-transformer}
  Transformer+CRF: {recipe: tagger-transformer-crf}
  BERT-base: {recipe: tagger-bert}
  BERT-base+CRF: {recipe: tagger-bert-crf}
  SciBERT: {recipe: tagger-scibert}
  SciBERT+CRF: {recipe: tagger-scibert-crf}
  RoBERTa-base: {recipe: tagger-roberta}
  RoBERTa-base+CRF: {recipe: tagger-roberta-crf}

  # Generators from scratch (section 3.2)
  CatSeq: {recipe: catseq}
  ExHiRD-h: {recipe: exhird, predict-on: {Inspec: {exclusion-window: 4}}}
  Transformer: {recipe: copy-transformer}
  SetTrans: {recipe: settrans}

  # Encoders that write through their attention mask (section 2.3.2)
  BERT-G: {recipe: bert-g}
  SciBERT-G: {recipe: scibert-g}
  RoBERTa-G: {recipe: roberta-g}
  UniLM: {recipe: unilm}

  # BERT2BERT (sections 2.3.2 and 4.4); the ablations are run once
  B2B-2+10: {recipe: b2b-2+10}
  B2B-4+8: {recipe: b2b-4+8}
  B2B-6+6: {recipe: b2b-6+6}
  B2B-8+4: {recipe: b2b-8+4}
  B2B-10+2: {recipe: b2b-10+2}
  R2B-4+8: {recipe: r2b-4+8, seeds: 1}
  B2R-4+8: {recipe: b2r-4+8, seeds: 1}
  R2B-6+6: {recipe: r2b-6+6, seeds: 1}
  B2R-6+6: {recipe: b2r-6+6, seeds: 1}
  R2B-8+4: {recipe: r2b-8+4, seeds: 1}
  B2R-8+4: {recipe: b2r-8+4, seeds: 1}

  # Encoder-decoders (sections 2.3.1, 2.3.3 and 4.5)
  BART-base: {recipe: bart}
  T5-base: {recipe: t5}
  KeyBART: {recipe: keybart}
  KeyBART zero-shot: {model: bloomberg/KeyBART}
  SciBART pre-trained: {recipe: scibart-pretrain, train-on: s2orc, seeds: 1}
  SciBART-base: {recipe: scibart, base: SciBART pre-trained}
  SciBART zero-shot: {recipe: scibart-oagkx, base: SciBART pre-trained, train-on: oagkx, seeds: 1}
  SciBART-base+OAGK: {recipe: scibart, base: SciBART zero-shot, paper: SciBART-base+OAGK}
