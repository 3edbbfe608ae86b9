title: Learning from few papers
include: paper/systems.yaml
output: study-output/figure-3

figures:
  figure-3:
    title: "Figure 3: present phrases by the size of the training set"
    note: The paper prints no figures for this plot. Its text says that SciBERT needs 5,000 papers for the F1@M that BART has with 100,000.
    kind: curve
    tests: KP20k
    measures: [F1@5, F1@M]
    systems: [CatSeq, Transformer, SetTrans, SciBERT-G, B2B-8+4, SciBART-base, BART-base, T5-base]
    # The paper gives no settings for the small sets, whose training would end within Table 8's warm-up. These are ours.
    sizes:
      5000: {warmup_steps: 50, eval_steps: 0}
      10000: {warmup_steps: 100, eval_steps: 0}
      20000: {warmup_steps: 200, eval_steps: 0}
      50000: {warmup_steps: 500, eval_steps: 0}
      100000: {warmup_steps: 1000, eval_steps: 0}
      all:
