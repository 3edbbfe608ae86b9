title: Encoders against encoder-decoders
include: paper/systems.yaml
output: study-output/table-2

tables:
  table-2:
    title: "Table 2: encoder-only and encoder-decoder models as generators"
    paper-table: 2
    tests: [KP20k, KPTimes]
    systems: [BERT-G, SciBERT-G, RoBERTa-G, UniLM, B2R-8+4, B2B-8+4, BART-base]
