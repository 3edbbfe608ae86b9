title: The depth of encoder and decoder
include: paper/systems.yaml
output: study-output/table-4

tables:
  table-4:
    title: "Table 4: BERT2BERT with twelve layers, split five ways"
    paper-table: 4
    tests: [KP20k, KPTimes]
    systems: [B2B-2+10, B2B-4+8, R2B-4+8, B2R-4+8, B2B-6+6, R2B-6+6, B2R-6+6, B2B-8+4, R2B-8+4, B2R-8+4, B2B-10+2]
