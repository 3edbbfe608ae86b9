title: Example outputs
include: paper/systems.yaml
output: study-output/figure-6

figures:
  figure-6:
    title: "Figure 6: five generators on the paper's four examples"
    kind: examples
    tests: KP20k
    systems: [BART-base, T5-base, SciBERT-G, SciBART-base, KeyBART]
    titles:
      - a review of design pattern mining techniques
      - stabilization of second order nonholonomic systems in canonical chained form
      - characterizing output processes of
      - optimal tool selection for 2.5 d milling , part [digit] a solid modeling approach
