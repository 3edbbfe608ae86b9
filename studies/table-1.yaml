title: Pre-trained models against those from scratch
include: paper/systems.yaml
output: study-output/table-1

tables:
  table-1:
    title: "Table 1: scientific keyphrase generation"
    paper-table: 1
    tests: [KP20k, Inspec, Krapivin, NUS, SemEval]
    systems: [CatSeq, ExHiRD-h, Transformer, SetTrans, SciBERT-G, SciBART-base, BART-base, T5-base]
