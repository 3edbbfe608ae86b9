title: The encoders of BERT2BERT models as taggers
include: paper/systems.yaml
output: study-output/table-7

systems:
  2 layers frozen: {recipe: tagger-encoder-frozen, base: B2B-2+10, paper: 2 layers frozen, seeds: 1}
  2 layers unfrozen: {recipe: tagger-encoder, base: B2B-2+10, paper: 2 layers unfrozen, seeds: 1}
  4 layers frozen: {recipe: tagger-encoder-frozen, base: B2B-4+8, paper: 4 layers frozen, seeds: 1}
  4 layers unfrozen: {recipe: tagger-encoder, base: B2B-4+8, paper: 4 layers unfrozen, seeds: 1}
  6 layers frozen: {recipe: tagger-encoder-frozen, base: B2B-6+6, paper: 6 layers frozen, seeds: 1}
  6 layers unfrozen: {recipe: tagger-encoder, base: B2B-6+6, paper: 6 layers unfrozen, seeds: 1}
  8 layers frozen: {recipe: tagger-encoder-frozen, base: B2B-8+4, paper: 8 layers frozen, seeds: 1}
  8 layers unfrozen: {recipe: tagger-encoder, base: B2B-8+4, paper: 8 layers unfrozen, seeds: 1}
  10 layers frozen: {recipe: tagger-encoder-frozen, base: B2B-10+2, paper: 10 layers frozen, seeds: 1}
  10 layers unfrozen: {recipe: tagger-encoder, base: B2B-10+2, paper: 10 layers unfrozen, seeds: 1}

tables:
  table-7:
    title: "Table 7: a frozen encoder under a CRF, and an unfrozen one"
    paper-table: 7
    tests: KPTimes
    phrases: present
    systems: [2 layers frozen, 4 layers frozen, 6 layers frozen, 8 layers frozen, 10 layers frozen, 2 layers unfrozen,
      4 layers unfrozen, 6 layers unfrozen, 8 layers unfrozen, 10 layers unfrozen]
