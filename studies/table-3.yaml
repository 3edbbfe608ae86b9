title: Extraction by sequence labelling
include: paper/systems.yaml
output: study-output/table-3

tables:
  table-3:
    title: "Table 3: taggers"
    paper-table: 3
    tests: [KP20k, KPTimes]
    phrases: present
    systems: [Transformer tagger, BERT-base, RoBERTa-base, SciBERT, Transformer+CRF, BERT-base+CRF, RoBERTa-base+CRF,
      SciBERT+CRF]
