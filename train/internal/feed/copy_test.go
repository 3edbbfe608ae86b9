package feed

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/model/words"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/train/internal/example"
)

// wordPaper is a paper of random words, the first of which is its own.
type wordPaper struct {
	text            []string
	present, absent [][]string // in target order
}

func wordShards(t *testing.T, reorder func([]string)) (dir string, papers map[string]wordPaper) {
	rng, papers := rand.New(rand.NewPCG(4, 5)), map[string]wordPaper{}
	var records []jt.Record
	for i := range 120 {
		p := wordPaper{text: []string{fmt.Sprint("p", i)}}
		for _, n := range rng.Perm(60)[:3+rng.IntN(25)] {
			p.text = append(p.text, fmt.Sprint("w", n))
		}
		for at := 1 + rng.IntN(3); at < len(p.text); at += 1 + rng.IntN(6) {
			p.present = append(p.present, p.text[at:min(len(p.text), at+1+rng.IntN(4))])
		}
		for _, n := range rng.Perm(8)[:1+rng.IntN(4)] {
			p.absent = append(p.absent, []string{fmt.Sprint("a", n*n*n*i), p.text[rng.IntN(len(p.text))], fmt.Sprint("b", n)})
		}
		var gold []string
		for _, phrase := range slices.Concat(p.absent, p.present) {
			gold = append(gold, strings.Join(phrase, " "))
		}
		reorder(gold)
		id := p.text[0]
		p.text = append(p.text, p.text[:3]...) // so that some words come twice
		p.text = slices.Insert(p.text, len(p.text)-3, "again")
		records, papers[id] = append(records, jt.Record{"id": id, "title": id, "abstract": strings.Join(p.text[1:], " "), "keywords": gold}), p
	}
	o := jt.Options(t, nil, jt.Write(t, filepath.Join(t.TempDir(), "in.jsonl"), jt.Lines(records...)))
	jt.Must(t, MakeExamples(t, o, example.Settings{Prompt: "{title} {abstract}", Normalise: "none", MaxSource: 64, MaxTarget: 200}, "", 30))
	return o.Output, papers
}

const wordSource, wordTarget, wordPhrases, phraseWords = 20, 18, 4, 3

// wordRows returns an epoch's rows, in the order of the shards.
func wordRows(t *testing.T, dir string, objective Objective) (rows []row) {
	f, err := open(t, dir, func(o *Options) {
		o.Objective, o.MaxSource, o.MaxTarget, o.MaxPhrases, o.MaxPhraseWords = objective, wordSource, wordTarget, wordPhrases, phraseWords
	})
	jt.Must(t, err)
	rows = make([]row, f.Rows())
	for n := range f.StepsPerEpoch() {
		order, err := f.order.rows(n)
		jt.Must(t, err)
		order = slices.Clone(order)
		for i, r := range step(t, f, n)[0] {
			rows[order[i]] = r
		}
	}
	return rows
}

func TestCopyIndicesSpellTheGold(t *testing.T) {
	dir, papers := wordShards(t, func([]string) {})
	shards, err := OpenShards(dir)
	jt.Must(t, err)
	size, known := shards.Words.Size(), shards.Words.Read(nil)
	stored := jt.Rows[example.Row](t, dir, "examples/split=train/*")
	var copied, lost int
	for _, objective := range []Objective{Copy, Hierarchy, Set} {
		for i, r := range wordRows(t, dir, objective) {
			p := papers[stored[i].ID]
			text := append(slices.Clone(p.text[:min(len(p.text), wordSource-1)]), "</s>")
			// Two places have one copy index just if they have one word, and a model reads only those of the vocabulary.
			ids := map[string]int32{}
			for at, word := range text {
				id := r["copy_ids"][at]
				ids[word] = id
				if slices.Index(text, word) != slices.Index(r["copy_ids"], id) || r["input_ids"][at] != words.Below(id, size) || int(id) >= size+len(text) ||
					at < len(text)-1 && known.ID(word) != r["input_ids"][at] {
					t.Fatalf("%q has the ids %v and the copy indices %v", text, r["input_ids"], r["copy_ids"])
				}
			}
			encode := func(phrases [][]string) (encoded [][]int32) {
				for _, phrase := range phrases {
					var labels []int32
					for _, word := range phrase {
						id, inText := ids[word]
						if !inText {
							id = known.ID(word)
						}
						if labels = append(labels, id); int(id) >= size {
							copied++
						} else if id == words.Unknown && slices.Contains(p.text, word) {
							lost++
						}
					}
					if objective == Copy || len(labels) <= phraseWords {
						encoded = append(encoded, labels)
					}
				}
				return encoded
			}
			want := wantedLabels(objective, encode(p.present), encode(p.absent))
			if got := labels(r); !slices.Equal(got, want) {
				t.Fatalf("%s: %+v has the labels %v, want %v", objective, p, got, want)
			}
			checkDecoderInput(t, objective, r, size)
		}
	}
	if size != 38 || copied < 100 || lost < 10 {
		t.Errorf("with %d ids, %d words had to be copied and %d were cut off", size, copied, lost)
	}
}

func wantedLabels(objective Objective, present, absent [][]int32) (labels []int32) {
	if objective == Set {
		for _, kind := range [][][]int32{present, absent} {
			slices.SortFunc(kind, slices.Compare)
			for slot := range wordPhrases / 2 {
				if slot < len(kind) {
					labels = append(append(labels, kind[slot]...), words.Separator)
				} else {
					labels = append(labels, words.Null)
				}
			}
		}
		return labels
	}
	for n, phrase := range slices.Concat(present, absent) {
		longer := slices.Concat(labels, phrase, []int32{words.Separator})
		if objective == Hierarchy {
			longer = slices.Insert(longer, len(labels), map[bool]int32{true: words.Present, false: words.Absent}[n < len(present)])
		}
		if len(longer) > wordTarget || objective == Hierarchy && (n == wordPhrases || len(longer) == wordTarget) {
			break
		}
		labels = longer
	}
	if objective == Copy && len(labels) > 0 {
		labels = labels[:len(labels)-1]
	}
	return append(labels, words.End)
}

func checkDecoderInput(t *testing.T, objective Objective, r row, size int) {
	next, slot, position := words.Start, int32(0), int32(0)
	for at, label := range labels(r) {
		if r["decoder_input_ids"][at] != next || objective == Set && (r["slot_ids"][at] != slot || r["position_ids"][at] != position) {
			t.Fatalf("%s: the row is %v", objective, r)
		}
		next, position = words.Below(label, size), position+1
		if objective != Copy && (label == words.Separator || label == words.Null) {
			next, slot, position = words.Start, slot+1, 0
		}
	}
}

func TestASetDoesNotDependOnTheOrderOfTheGold(t *testing.T) {
	listed, _ := wordShards(t, func([]string) {})
	reversed, _ := wordShards(t, slices.Reverse)
	same := func(objective Objective) bool {
		return slices.EqualFunc(wordRows(t, listed, objective), wordRows(t, reversed, objective), func(a, b row) bool { return maps.EqualFunc(a, b, slices.Equal) })
	}
	if !same(Set) || same(Copy) {
		t.Error("a set must ignore the order, and a sequence must not")
	}
}
