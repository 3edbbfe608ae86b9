title: The whole paper, but for its search of hyperparameters
output: study-output/all
include: [table-1.yaml, table-2.yaml, table-3.yaml, table-4.yaml, table-5.yaml, table-7.yaml, tables-9-10.yaml,
  tables-11-12.yaml, figure-3.yaml, figure-4.yaml, figure-6.yaml]
