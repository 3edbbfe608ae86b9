title: SciBART against KeyBART
include: paper/systems.yaml
output: study-output/table-5

tables:
  table-5:
    title: "Table 5: zero-shot and fine-tuned"
    paper-table: 5
    tests: KP20k
    systems: [KeyBART zero-shot, KeyBART, SciBART zero-shot, SciBART-base+OAGK, SciBART-base]
