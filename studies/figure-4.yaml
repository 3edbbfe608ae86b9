title: The speed of BERT2BERT
include: paper/systems.yaml
output: study-output/figure-4

# With no GPU, its column fails and the other is still measured.
figures:
  figure-4:
    title: "Figure 4: throughput by the depths of encoder and decoder"
    note: In the paper 8+4 is 37% faster than 6+6 on a GPU, and 11% faster on a CPU. It times the GPU on all 20,000 papers.
    kind: speed
    tests: KP20k
    papers: 1000
    repeats: 3
    systems: [B2B-2+10, B2B-4+8, B2B-6+6, B2B-8+4, B2B-10+2]
    runs:
      CPU: {device: cpu, batch: 1}
      GPU: {device: cuda, batch: 1}
