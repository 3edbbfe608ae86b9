title: Every method on news
include: paper/systems.yaml
output: study-output/tables-11-12

tables:
  table-11:
    title: "Table 11: present phrases"
    paper-table: 11
    tests: KPTimes
    phrases: present
    systems: [KP-Miner, YAKE, TextRank, PositionRank, MultipartiteRank, EmbedRank, SIFRank+, Liang et al. (2021), Kea,
      Transformer tagger, Transformer+CRF, BERT-base, BERT-base+CRF, SciBERT, SciBERT+CRF, RoBERTa-base,
      RoBERTa-base+CRF, CatSeq, ExHiRD-h, Transformer, SetTrans, BERT-G, SciBERT-G, RoBERTa-G, UniLM, B2B-2+10,
      B2B-4+8, B2B-6+6, B2B-8+4, B2B-10+2, SciBART-base, BART-base, T5-base]
  table-12:
    title: "Table 12: absent phrases"
    paper-table: 12
    tests: KPTimes
    phrases: absent
    systems: [CatSeq, ExHiRD-h, Transformer, SetTrans, BERT-G, SciBERT-G, RoBERTa-G, UniLM, B2B-2+10, B2B-4+8, B2B-6+6,
      B2B-8+4, B2B-10+2, SciBART-base, BART-base, T5-base]
