# The paper's data (its sections 2.3.3, 3.1 and 4.5). Paths start at --data, and a * lets a file be compressed.
# A source file such as train_src.txt finds its train_trg.txt beside it.
data: data
cells: study-output/cells # shared, so that a model that two tables show is trained once

datasets:
  kp20k:
    from: the archive that https://github.com/jiacheng-ye/kg_one2set links to
    train: kp20k_separated/train_src.txt*
    valid: kp20k_separated/valid_src.txt*
    papers: 510000
    test:
      KP20k: testsets/kp20k/test_src.txt*
      Inspec: testsets/inspec/test_src.txt*
      Krapivin: testsets/krapivin/test_src.txt*
      NUS: testsets/nus/test_src.txt*
      SemEval: testsets/semeval/test_src.txt*
    decontaminate: [KP20k, Inspec, Krapivin, NUS, SemEval]

  kptimes:
    from: the files that https://github.com/ygorg/KPTimes links to
    train: kptimes/KPTimes.train.jsonl*
    valid: kptimes/KPTimes.valid.jsonl*
    papers: 259923
    test:
      KPTimes: kptimes/KPTimes.test.jsonl* # it holds JPTimes too
    decontaminate: KPTimes

  oagkx:
    from: http://hdl.handle.net/11234/1-3062
    train: oagkx.zip
    papers: 23000000
    decontaminate: &scientific [KP20k, Inspec, Krapivin, NUS, SemEval, kp20k_separated/valid_src.txt*]

  s2orc:
    from: the titles and abstracts of S2ORC; see https://github.com/allenai/s2orc
    train: s2orc
    papers: 171700000
    decontaminate: *scientific
