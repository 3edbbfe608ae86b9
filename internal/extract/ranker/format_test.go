package ranker

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"paperpipe/internal/extract/document"
	"paperpipe/paper"
)

// version1 writes a file of the first format byte by byte, with random weights, trees and counts for the words of d.
func version1(d *document.Document) []byte {
	const trees, features, weights = 40, 94, 76*64 + 1<<19
	random := rand.New(rand.NewPCG(1, 1))
	var fingerprints []uint32
	for _, p := range d.Phrases(2, func(document.Span) bool { return true }) {
		fingerprints = append(fingerprints, uint32(p.Key>>32))
	}
	slices.Sort(fingerprints)
	body, _ := binary.Append(nil, binary.LittleEndian, []uint32{1000, uint32(len(fingerprints)), trees})
	body, _ = binary.Append(body, binary.LittleEndian, []float64{1, -1, 0.2})
	for range trees {
		for range 64 {
			body = append(body, byte(random.IntN(features)))
		}
		for i := range 2 * 64 { // thresholds, then leaves
			body, _ = binary.Append(body, binary.LittleEndian, random.Float32()/float32(1+i/64*20))
		}
	}
	for range weights {
		body = binary.AppendVarint(body, random.Int64N(41)-20)
	}
	var previous uint32
	for _, f := range fingerprints {
		body, previous = binary.AppendUvarint(body, uint64(f-previous)), f
	}
	for _, most := range []uint64{90, 20, 5, 9} {
		for range fingerprints {
			body = binary.AppendUvarint(body, random.Uint64N(most))
		}
	}
	file := bytes.NewBufferString("pipeline ranker\n\x01")
	w, _ := zlib.NewWriterLevel(file, zlib.NoCompression)
	_, _ = w.Write(body)
	_ = w.Close()
	return file.Bytes()
}

// The scores are those that the release which wrote version 1 gives. They move if any of its features does.
func TestVersion1KeepsItsScores(t *testing.T) {
	d := document.New(&paper.Paper{
		Title: "Energy-Aware Routing in Sensor Networks",
		Abstract: "Sensor networks run on batteries, so routing must save energy. We describe a routing protocol for " +
			"sensor networks that uses reinforcement learning (RL). RL extends network lifetime in Lisbon.",
	})
	m, err := Decode(version1(d))
	if err != nil {
		t.Fatal(err)
	}
	var got string
	for _, p := range m.Rank(d)[:8] {
		got += fmt.Sprintf("%.5f ", p.Score)
	}
	if want := "0.70286 0.70083 0.69589 0.66229 0.63395 0.59250 0.59171 0.57468 "; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
