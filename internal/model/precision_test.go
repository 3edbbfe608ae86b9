package model

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/model/decode"
	"paperpipe/internal/model/modeltest"
	"paperpipe/internal/model/ort"
	"paperpipe/internal/model/safetensors"
	"paperpipe/internal/model/tagging"
	"paperpipe/paper"
)

var onGPU = flag.Bool("cuda", false, "run the tests of resident graphs on a GPU; name only those, since a process holds one runtime")

// residentOptions runs a GPU's graphs and loops: on the CPU, unless -cuda is given.
func residentOptions(precision string) Options {
	if *onGPU {
		return Options{Device: "cuda", Precision: precision}
	}
	return Options{resident: true, Precision: precision}
}

var (
	writers = []string{"bart", "bart-rules", "scibart", "t5", "flan", "pair-bert", "pair-roberta", "masked-bert", "masked-roberta"}
	taggers = []string{"tagger-bert", "tagger-roberta-crf", "tagger-distilbert", "tagger-bart", "tagger-t5-crf"}
)

// ownCache keeps a test's converted weights out of the user's cache.
func ownCache(t *testing.T) string {
	t.Helper()
	library, err := Options{Device: residentOptions("").Device}.Library(t.Context())
	must(t, err)
	folder := t.TempDir()
	t.Setenv("PIPELINE_ONNXRUNTIME", library)
	t.Setenv("PIPELINE_CACHE", folder)
	return folder
}

// firstStepError returns how far, on average, the log-probability of each answer's first free token is
// from the reference's, and the share of answers in which that token is the same.
func firstStepError(t *testing.T, g *Generator, answers []answer) (mean, same float64) {
	t.Helper()
	papers := make([]paper.Paper, len(answers))
	for i, a := range answers {
		papers[i].Abstract = a.Prompt
	}
	for i, r := range decodePapers(t, g, papers, answers) {
		if n := min(2, len(answers[i].Tokens)); len(r.Tokens) >= n && slices.Equal(r.Tokens[:n], answers[i].Tokens[:n]) {
			mean, same = mean+math.Abs(float64(r.LogProbs[n-1])-answers[i].LogProbs[n-1]), same+1
		}
	}
	return mean / same, same / float64(len(answers))
}

// tagError returns how far, on average, a tagger's probabilities are from the reference's.
func tagError(t *testing.T, folder string, o Options, batch int) float64 {
	t.Helper()
	answers := readJSON[[]struct {
		Text          string
		Probabilities [][3]float64
	}](t, folder, "answers.json")
	papers := make([]paper.Paper, len(answers))
	for i, a := range answers {
		papers[i] = paper.Paper{Abstract: a.Text, Tokenised: true}
	}
	sum, words := 0.0, 0.0
	for i, out := range generate(t, openRows(t, folder, o, batch), papers...) {
		for word, want := range answers[i].Probabilities {
			sum, words = sum+distance(out.Tagged.Probabilities[word][:], want[:]), words+1
		}
	}
	return sum / words
}

// checkClose compares every family with transformers in fp32. Random weights magnify
// rounding far more than trained ones, so the bounds only tell it from a wrong graph.
func checkClose(t *testing.T, o Options, logProb, share, probability float64) {
	for _, name := range writers {
		folder, o := modeltest.Folder(t, name), o
		o.Prompt = "{abstract}"
		mean, same := firstStepError(t, openRows(t, folder, o, 0), readJSON[[]answer](t, folder, "answers.json"))
		if t.Logf("%s: %.2f the same, off by %.4f", name, same, mean); !(mean <= logProb) || same < share {
			t.Errorf("%s: want %g the same, off by %g", name, share, logProb)
		}
	}
	for _, name := range taggers {
		mean := tagError(t, modeltest.Folder(t, name), o, 0)
		if t.Logf("%s: off by %.4f", name, mean); !(mean <= probability) {
			t.Errorf("%s: want it off by %g", name, probability)
		}
	}
}

// inInt8 runs a test with the runtime's operators and, if this CPU can, with ours.
func inInt8(t *testing.T, test func(t *testing.T, o Options)) {
	needsPython(t)
	ownCache(t)
	for _, own := range slices.Compact([]bool{false, ort.CanRunOwn()}) {
		t.Run(fmt.Sprint("own=", own), func(t *testing.T) { test(t, Options{Precision: "int8", own: &own}) })
	}
}

func TestInt8IsCloseToTransformers(t *testing.T) {
	inInt8(t, func(t *testing.T, o Options) { checkClose(t, o, 0.5, 0.2, 0.08) })
}

// wideHeads gives a fixture heads of 16, which our own attention takes. Its answers no longer hold.
func wideHeads(t *testing.T, name string) string {
	folder := modeltest.Folder(t, name)
	write(t, folder, configFile, strings.ReplaceAll(filesOf(t, folder)[configFile], `attention_heads": 4`, `attention_heads": 2`))
	return folder
}

func TestInt8WithWideHeads(t *testing.T) {
	inInt8(t, func(t *testing.T, o Options) {
		o.Prompt, o.MaxOutputTokens = "{abstract}", 8
		exact := o
		exact.Precision = "fp32"
		for _, name := range []string{"bart", "pair-bert", "masked-bert"} {
			folder := wideHeads(t, name)
			papers, answers := clearAnswers(t, folder)
			want, got := decodePapers(t, openRows(t, folder, exact, 0), papers, answers), decodePapers(t, openRows(t, folder, o, 7), papers, answers)
			same := 0
			for i := range want {
				if slices.Equal(got[i].Tokens, want[i].Tokens) && distance(got[i].LogProbs, want[i].LogProbs) < 0.3 {
					same++
				}
			}
			if t.Logf("%s: %d of %d as in fp32", name, same, len(want)); 5*same < len(want) {
				t.Errorf("%s is too far from fp32", name)
			}
			if !reflect.DeepEqual(got[:9], decodePapers(t, openRows(t, folder, o, 1), papers[:9], answers)) {
				t.Errorf("%s depends on its batch", name)
			}
		}
	})
}

// The tiny models' weights have no outliers.
func TestInt8OfAPublishedGenerator(t *testing.T) {
	inInt8(t, func(t *testing.T, o Options) {
		o.Prompt, o.MaxOutputTokens = "summarize: {title}. {abstract}", 10
		var papers []paper.Paper
		for _, p := range modeltest.Papers(t) {
			papers = append(papers, paper.Paper{Title: p.Title, Abstract: p.Abstract})
		}
		run := func(o Options, batch int) []decode.Result {
			g := openRows(t, "google-t5/t5-small", o, batch)
			defer g.Close()
			sources := make([][]int32, len(papers))
			for i := range papers {
				var err error
				sources[i], _, err = g.writer().prompter.Encode(&papers[i])
				must(t, err)
			}
			results, err := g.writer().decoder.Decode(t.Context(), sources)
			must(t, err)
			return results
		}
		rounded := run(o, 0)
		if !reflect.DeepEqual(rounded, run(o, 1)) {
			t.Error("the results depend on the batch")
		}
		o.Precision = "fp32"
		same, sum := 0.0, 0.0
		for i, want := range run(o, 0) {
			for j := 0; j < len(want.Tokens) && rounded[i].Tokens[j] == want.Tokens[j]; j++ {
				same, sum = same+1, sum+math.Abs(float64(rounded[i].LogProbs[j]-want.LogProbs[j]))
			}
		}
		if t.Logf("%g tokens as in fp32, off by %.4f", same, sum/same); same < float64(2*len(papers)) || sum/same > 0.08 {
			t.Error("that is too far from fp32")
		}
	})
}

func TestResidentFP16IsCloseToTransformers(t *testing.T) {
	needsPython(t)
	ownCache(t)
	checkClose(t, residentOptions("fp16"), 0.03, 0.9, 0.005)
}

func TestResidentFP32MatchesTransformers(t *testing.T) {
	needsPython(t)
	for _, name := range writers {
		folder, o := modeltest.Folder(t, name), residentOptions("fp32")
		o.Prompt = "{abstract}"
		papers, answers := clearAnswers(t, folder)
		for _, batch := range []int{1, 9, 0} {
			t.Run(fmt.Sprintf("%s/batch=%d", name, batch), func(t *testing.T) {
				g := openRows(t, folder, o, batch)
				checkAnswers(t, g, papers, answers)
				checkAnswers(t, g, papers[3:7], answers[3:7]) // on dirty caches
			})
		}
	}
	for _, name := range taggers {
		for _, batch := range []int{3, 0} {
			if mean := tagError(t, modeltest.Folder(t, name), residentOptions("fp32"), batch); !(mean < 1e-4) {
				t.Errorf("%s at batch %d: probabilities are off by %g", name, batch, mean)
			}
		}
	}
}

func TestResidentBatchesHalveWhenMemoryRunsOut(t *testing.T) {
	needsPython(t)
	log, logger := newLog()
	o, runs, room := residentOptions("fp32"), 0, 3
	o.Log, o.fault = logger, func(rows int) error {
		if runs++; rows > room && runs > 20 { // by when some papers are done, and others begun
			return ort.ErrOutOfMemory
		}
		return nil
	}
	for _, name := range []string{"bart", "masked-bert"} {
		folder, o := modeltest.Folder(t, name), o
		o.Prompt, runs, room = "{abstract}", 0, 3
		papers, answers := clearAnswers(t, folder)
		g := openRows(t, folder, o, 12)
		checkAnswers(t, g, papers, answers)
		if got := log.String(); !strings.Contains(got, "batch=6") || !strings.Contains(got, "batch=3") || strings.Contains(got, "batch=1") {
			t.Errorf("%s: the log is %q", name, got)
		}
		room = 0
		_, err := g.Generate(t.Context(), papers)
		wantError(t, err, "even one paper", "out of memory")
		room = 1
		checkAnswers(t, g, papers[:2], answers[:2])
		log.Reset()
	}
	room = 2
	if mean := tagError(t, modeltest.Folder(t, "tagger-bert"), o, 0); !(mean < 1e-4) || !strings.Contains(log.String(), "halved") {
		t.Errorf("the tagger is off by %g, and the log is %q", mean, log)
	}
}

// A T5's sums outgrow float16. The weights of this one are so large that they do at once.
func TestResidentFP16HoldsALargeT5(t *testing.T) {
	needsPython(t)
	ownCache(t)
	folder := modeltest.Folder(t, "tagger-t5-crf")
	weights, err := safetensors.Open(folder)
	must(t, err)
	data := []byte(filesOf(t, folder)[safetensors.SingleFile])
	for name, tensor := range weights.Tensors {
		for at := tensor.Offset; at < tensor.Offset+tensor.Size && strings.HasSuffix(name, "o.weight"); at += 4 {
			binary.LittleEndian.PutUint32(data[at:], math.Float32bits(1e5*math.Float32frombits(binary.LittleEndian.Uint32(data[at:]))))
		}
	}
	write(t, folder, safetensors.SingleFile, string(data))
	run := func(precision string) *Tagged {
		return generate(t, openRows(t, folder, residentOptions(precision), 0), paper.Paper{Title: "a b c"})[0].Tagged
	}
	if got, want := run("fp16").Probabilities[0], run("fp32").Probabilities[0]; !(distance(got[:], want[:]) < 0.02) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestResidentEncodersMatchTransformers(t *testing.T) {
	needsPython(t)
	folder := modeltest.Folder(t, "encoder-roberta")
	e, err := OpenEncoder(t.Context(), folder, residentOptions("fp32"))
	must(t, err)
	defer e.Close()
	checkVectors(t, e, readJSON[[]layer](t, folder, "answers.json"), batchRows, 1e-3)
}

func TestTrainedModelKeepsItsPhrases(t *testing.T) {
	needsPython(t)
	ownCache(t)
	for _, o := range []Options{{Precision: "int8"}, {Precision: "fp16", resident: true}} {
		g := openRows(t, modeltest.Folder(t, modeltest.Keyphrases), o, 0)
		for _, p := range modeltest.Papers(t) {
			if out := generate(t, g, paper.Paper{Title: p.Title, Abstract: p.Abstract})[0]; out.Raw != p.Target {
				t.Errorf("%s: got %q, want %q", o.Precision, out.Raw, p.Target)
			}
		}
	}
}

// Every score must be equal to the last bit, since rounding to 8 bits can make any difference large.
func TestInt8DoesNotDependOnBatchMates(t *testing.T) { inInt8(t, checkBatchMates) }

func checkBatchMates(t *testing.T, o Options) {
	o.Threads = 1
	papers := randomPapers(9)
	for i := range 3 { // taggers batch only papers of one length
		papers = append(papers, paper.Paper{Title: strings.Repeat(string(rune('a'+i))+" ", 7)})
	}
	for _, name := range slices.Concat(writers, taggers) {
		folder, o := modeltest.Folder(t, name), o
		if slices.Contains(writers, name) {
			o.MaxOutputTokens = 12
		}
		alone := openRows(t, folder, o, 1)
		var want []Output
		for _, p := range papers {
			want = append(want, generate(t, alone, p)...)
		}
		for _, run := range []struct{ rows, threads int }{{0, 1}, {5, 2}, {0, 9}} { // nine are more than a model has lanes or sessions
			o.Threads = run.threads
			for i, got := range generate(t, openRows(t, folder, o, run.rows), papers...) {
				if !reflect.DeepEqual(got, want[i]) {
					t.Fatalf("%s, %+v, paper %d: got\n%+v, want\n%+v", name, run, i, got, want[i])
				}
			}
		}
	}
}

func TestInt8Vectors(t *testing.T) { inInt8(t, checkInt8Vectors) }

func checkInt8Vectors(t *testing.T, o Options) {
	var texts [][]tagging.Word
	for _, p := range modeltest.Papers(t) {
		texts = append(texts, tagging.Split(p.Abstract, true), tagging.Split(p.Title, true))
	}
	encode := func(precision string, batch int) []Vectors {
		e, err := OpenEncoder(t.Context(), "sentence-transformers/all-MiniLM-L6-v2", Options{Precision: precision, Batch: batch, own: o.own})
		must(t, err)
		defer e.Close()
		vectors, err := e.Encode(t.Context(), slices.Concat(texts, texts))
		must(t, err)
		return vectors
	}
	exact, rounded := encode("fp32", 0), encode("int8", 0)
	if !reflect.DeepEqual(rounded, encode("int8", 1)) {
		t.Error("the vectors depend on the batch")
	}
	for i := range texts {
		var dot, aa, bb float64
		a, b := exact[i].Mean(), rounded[i].Mean()
		for j := range a {
			dot, aa, bb = dot+float64(a[j]*b[j]), aa+float64(a[j]*a[j]), bb+float64(b[j]*b[j])
		}
		if cosine := dot / math.Sqrt(aa*bb); !(cosine > 0.995 && cosine < 0.99999) {
			t.Errorf("text %d has a cosine of %g with fp32: too far, or not rounded at all", i, cosine)
		}
	}
}

func TestInt8OfEveryLayoutOfWeights(t *testing.T) {
	needsPython(t)
	ownCache(t)
	base, papers, o := modeltest.Folder(t, "masked-bert"), randomPapers(3), Options{Precision: "int8"}
	want := generate(t, openRows(t, base, o, 0), papers...)
	folders, err := filepath.Glob(filepath.Join(modeltest.Folder(t, "pickled"), "good-*"))
	if err != nil || len(folders) == 0 {
		t.Fatalf("no variants: %v", err)
	}
	for _, folder := range folders {
		for name, content := range filesOf(t, base) {
			if name != "model.safetensors" {
				write(t, folder, name, content)
			}
		}
		if got := generate(t, openRows(t, folder, o, 0), papers...); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", filepath.Base(folder), got, want)
		}
	}
}

func TestInt8RefusesDivergedWeights(t *testing.T) {
	ownCache(t)
	m := newToy()
	m.scale = math.NaN()
	_, err := Open(t.Context(), m.save(t), Options{Precision: "int8"})
	wantError(t, err, "holds NaN")
}

func TestCUDAWithoutAGPUIsAnError(t *testing.T) {
	t.Setenv("CUDA_VISIBLE_DEVICES", "") // for a machine that has one
	t.Setenv("PATH", "")                 // nothing could be downloaded
	_, err := Open(t.Context(), newToy().save(t), Options{Device: "cuda"})
	wantError(t, err, "--device cuda: ", "NVIDIA", "use --device cpu")
	_, err = OpenEncoder(t.Context(), "never/fetched", Options{Device: "cuda", Precision: "fp16"})
	wantError(t, err, "--device cuda: ")
}

func TestACoordinatorNamesAModelWithoutAGPU(t *testing.T) {
	ownCache(t)
	folder := newToy().save(t)
	named := openRows(t, folder, Options{Device: "cuda", Precision: "fp16", NameOnly: true}, 0)
	if loaded := openRows(t, folder, Options{Precision: "fp16", resident: true}, 0); named.Name() != loaded.Name() || !named.Writes() {
		t.Errorf("it is %s, want %s", named.Name(), loaded.Name())
	}
	_, err := named.Generate(t.Context(), randomPapers(1))
	wantError(t, err, "name only")
}
