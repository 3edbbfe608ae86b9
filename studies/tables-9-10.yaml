title: Every method on the scientific test sets
include: paper/systems.yaml
output: study-output/tables-9-10

tables:
  table-9:
    title: "Table 9: present phrases"
    paper-table: 9
    tests: [KP20k, Inspec, Krapivin, NUS, SemEval]
    phrases: present
    systems: [KP-Miner, YAKE, TextRank, PositionRank, MultipartiteRank, EmbedRank, SIFRank+, Liang et al. (2021), Kea,
      Transformer tagger, Transformer+CRF, BERT-base, BERT-base+CRF, SciBERT, SciBERT+CRF, RoBERTa-base,
      RoBERTa-base+CRF, CatSeq, ExHiRD-h, Transformer, SetTrans, BERT-G, SciBERT-G, RoBERTa-G, UniLM, B2B-2+10,
      B2B-4+8, B2B-6+6, B2B-8+4, B2B-10+2, SciBART-base, SciBART-base+OAGK, BART-base, T5-base, KeyBART]
  table-10:
    title: "Table 10: absent phrases"
    paper-table: 10
    tests: [KP20k, Inspec, Krapivin, NUS, SemEval]
    phrases: absent
    systems: [CatSeq, ExHiRD-h, Transformer, SetTrans, BERT-G, SciBERT-G, RoBERTa-G, UniLM, B2B-2+10, B2B-4+8, B2B-6+6,
      B2B-8+4, B2B-10+2, SciBART-base, SciBART-base+OAGK, BART-base, T5-base, KeyBART]
