# BERT2BERT: sections 2.3.2 and 4.4 of the paper, and its Table 8. The halves are Turc et al.'s (2019).
_bert2bert:
  extends: _defaults
  family: bert2bert
  architecture: bert
  max_target_tokens: 80
  dropout: 0
  batch: 32
  epochs: 20
  learning_rate: 5e-5
  warmup_steps: 2000
  tiny:
    learning_rate: 5e-4

b2b-2+10:
  extends: _bert2bert
  about: BERT2BERT, with 2 layers to encode and 10 to decode
  base: google/bert_uncased_L-2_H-768_A-12
  decoder_base: google/bert_uncased_L-10_H-768_A-12
  encoder_layers: 2
  decoder_layers: 10
  tiny: {encoder_layers: 2, decoder_layers: 10}
b2r-2+10: {extends: b2b-2+10, about: The same with a random decoder, random: decoder}
r2b-2+10: {extends: b2b-2+10, about: The same with a random encoder, random: encoder}

b2b-4+8:
  extends: _bert2bert
  about: BERT2BERT, with 4 layers to encode and 8 to decode
  base: google/bert_uncased_L-4_H-768_A-12
  decoder_base: google/bert_uncased_L-8_H-768_A-12
  encoder_layers: 4
  decoder_layers: 8
  tiny: {encoder_layers: 4, decoder_layers: 8}
b2r-4+8: {extends: b2b-4+8, about: The same with a random decoder, random: decoder}
r2b-4+8: {extends: b2b-4+8, about: The same with a random encoder, random: encoder}

b2b-6+6:
  extends: _bert2bert
  about: BERT2BERT, with 6 layers to encode and 6 to decode
  base: google/bert_uncased_L-6_H-768_A-12
  decoder_base: google/bert_uncased_L-6_H-768_A-12
  encoder_layers: 6
  decoder_layers: 6
  tiny: {encoder_layers: 6, decoder_layers: 6}
b2r-6+6: {extends: b2b-6+6, about: The same with a random decoder, random: decoder}
r2b-6+6: {extends: b2b-6+6, about: The same with a random encoder, random: encoder}

b2b-8+4:
  extends: _bert2bert
  about: BERT2BERT, with 8 layers to encode and 4 to decode
  base: google/bert_uncased_L-8_H-768_A-12
  decoder_base: google/bert_uncased_L-4_H-768_A-12
  encoder_layers: 8
  decoder_layers: 4
  tiny: {encoder_layers: 8, decoder_layers: 4}
b2r-8+4: {extends: b2b-8+4, about: The same with a random decoder, random: decoder}
r2b-8+4: {extends: b2b-8+4, about: The same with a random encoder, random: encoder}

b2b-10+2:
  extends: _bert2bert
  about: BERT2BERT, with 10 layers to encode and 2 to decode
  base: google/bert_uncased_L-10_H-768_A-12
  decoder_base: google/bert_uncased_L-2_H-768_A-12
  encoder_layers: 10
  decoder_layers: 2
  tiny: {encoder_layers: 10, decoder_layers: 2}
b2r-10+2: {extends: b2b-10+2, about: The same with a random decoder, random: decoder}
r2b-10+2: {extends: b2b-10+2, about: The same with a random encoder, random: encoder}
