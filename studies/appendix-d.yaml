title: The search for hyperparameters
include: paper/systems.yaml
output: study-output/appendix-d

# The search that gave Table 8, for one model of each family. The paper's rates are "{1e-5, 5e-4}", which its own
# choices show to be a range, so these are the ends and the rates that it chose. It is 192 trainings for each model.
choose: loss

systems:
  SciBERT searched:
    recipe: tagger-scibert
    search: &appendix-d
      learning_rate: [1e-5, 3e-5, 5e-5, 6e-5, 1e-4, 5e-4]
      schedule: [linear, polynomial]
      batch: [16, 32, 64, 128]
      warmup_steps: [500, 1000, 2000, 4000]
  SciBERT-G searched: {recipe: scibert-g, search: *appendix-d}
  B2B-8+4 searched: {recipe: b2b-8+4, search: *appendix-d}
  BART-base searched: {recipe: bart, search: *appendix-d}

tables:
  appendix-d:
    title: "Appendix D: with the settings of the least validation loss"
    tests: KP20k
    systems: [SciBERT searched, SciBERT-G searched, B2B-8+4 searched, BART-base searched]
