package model

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"paperpipe/paper"
)

// maxLanesAndMore is enough threads for every lane and for helpers inside operators.
const maxLanesAndMore = 10

// batchRows is the default size of a lane's batch.
const batchRows = 32

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error is %v; want one with %q", err, part)
		}
	}
}

// newLog returns a logger and the warnings that it has been given.
func newLog() (*bytes.Buffer, *slog.Logger) {
	var log bytes.Buffer
	return &log, slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelWarn}))
}

func openRows(t *testing.T, name string, o Options, rows int) *Generator {
	t.Helper()
	o.Batch = rows
	g, err := Open(t.Context(), name, o)
	must(t, err)
	t.Cleanup(func() { must(t, g.Close()) })
	return g
}

func (g *Generator) writer() *writer { return g.engine.(*writer) }

func generate(t *testing.T, g *Generator, papers ...paper.Paper) []Output {
	t.Helper()
	outputs, err := g.Generate(t.Context(), papers)
	must(t, err)
	return outputs
}

// toy is a BART with random weights that needs no Python to make. A test changes it and then saves it.
type toy struct {
	config  map[string]any
	tensors map[string][]int
	pieces  []string          // the vocabulary, in the byte-level alphabet
	files   map[string]string // further files, or replacements
	seed    uint64
	scale   float64 // of the weights
	indent  int     // spaces after the header, which shift the tensors
}

func newToy() *toy {
	const width, positions = 16, 512
	m := &toy{pieces: []string{"<s>", "<pad>", "</s>", "<unk>", "<sep>", "Ġ", "Ã", "©", "Ġ;", ");", "Ġa"}, files: map[string]string{}, scale: 0.5}
	for c := '!'; c <= '~'; c++ {
		m.pieces = append(m.pieces, string(c))
	}
	m.config = map[string]any{
		"model_type": "bart", "architectures": []string{"BartForConditionalGeneration"},
		"vocab_size": len(m.pieces), "d_model": width, "max_position_embeddings": positions, "max_length": 25,
	}
	m.tensors = map[string][]int{"model.shared.weight": {len(m.pieces), width}}
	add := func(name string, shape ...int) {
		m.tensors[name+".weight"], m.tensors[name+".bias"] = shape, shape[:1]
	}
	for half, attentions := range map[string][]string{"encoder": {"self_attn"}, "decoder": {"self_attn", "encoder_attn"}} {
		m.config[half+"_layers"], m.config[half+"_attention_heads"], m.config[half+"_ffn_dim"] = 1, 2, width
		m.tensors["model."+half+".embed_positions.weight"] = []int{positions + 2, width}
		add("model."+half+".layernorm_embedding", width)
		layer := "model." + half + ".layers.0."
		for _, attention := range attentions {
			for _, projection := range []string{".q_proj", ".k_proj", ".v_proj", ".out_proj"} {
				add(layer+attention+projection, width, width)
			}
			add(layer+attention+"_layer_norm", width)
		}
		add(layer+"fc1", width, width)
		add(layer+"fc2", width, width)
		add(layer+"final_layer_norm", width)
	}
	return m
}

// save writes the model to a new folder called "toy".
func (m *toy) save(t testing.TB) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "toy")
	must(t, os.Mkdir(folder, 0o755))
	files := map[string]string{
		"config.json": toJSON(t, m.config), "tokenizer.json": m.tokenizerJSON(t), "model.safetensors": m.weights(t),
	}
	maps.Copy(files, m.files)
	for name, content := range files {
		if content != "" {
			must(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644))
		}
	}
	return folder
}

func (m *toy) tokenizerJSON(t testing.TB) string {
	vocab := map[string]int{}
	var added []map[string]any
	for id, piece := range m.pieces {
		vocab[piece] = id
		if len(piece) > 2 && piece[0] == '<' {
			added = append(added, map[string]any{"id": id, "content": piece, "special": true})
		}
	}
	byteLevel := map[string]any{"type": "ByteLevel", "add_prefix_space": false}
	return toJSON(t, map[string]any{
		"added_tokens": added, "pre_tokenizer": byteLevel, "decoder": byteLevel,
		"post_processor": map[string]any{"type": "RobertaProcessing", "cls": []any{"<s>", vocab["<s>"]}, "sep": []any{"</s>", vocab["</s>"]}},
		"model":          map[string]any{"type": "BPE", "vocab": vocab, "merges": []string{"Ġ ;", ") ;", "Ġ a"}},
	})
}

func (m *toy) weights(t testing.TB) string {
	rng := rand.New(rand.NewPCG(m.seed, 0))
	header := map[string]any{}
	var data []byte
	for _, name := range slices.Sorted(maps.Keys(m.tensors)) {
		start, size, mean, scale := len(data), 1, 0.0, m.scale
		for _, n := range m.tensors[name] {
			size *= n
		}
		if len(m.tensors[name]) == 1 {
			scale /= 10
		}
		if strings.Contains(name, "norm") && strings.HasSuffix(name, "weight") {
			mean = 1
		}
		for range size {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(mean+scale*rng.NormFloat64())))
		}
		header[name] = map[string]any{"dtype": "F32", "shape": m.tensors[name], "data_offsets": []int{start, len(data)}}
	}
	text := toJSON(t, header)
	text += strings.Repeat(" ", -len(text)&7+m.indent)
	return string(binary.LittleEndian.AppendUint64(nil, uint64(len(text)))) + text + string(data)
}

func toJSON(t testing.TB, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	must(t, err)
	return string(data)
}

// randomPapers returns papers of very different lengths, some too long for a toy.
func randomPapers(n int) []paper.Paper {
	rng := rand.New(rand.NewPCG(7, 7))
	papers := make([]paper.Paper, n)
	for i := range papers {
		text := make([]byte, rng.IntN(1+rng.IntN(700)))
		for j := range text {
			text[j] = byte(' ' + rng.IntN(95))
		}
		papers[i] = paper.Paper{ID: fmt.Sprint(i), Title: fmt.Sprint(i), Abstract: string(text)}
	}
	return papers
}
