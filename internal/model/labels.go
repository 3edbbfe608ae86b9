package model

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"paperpipe/internal/model/crf"
	"paperpipe/internal/model/safetensors"
)

const crfFile = "crf.safetensors"

// labels gives the model's label id for each tagging.Tag.
type labels [crf.Tags]int

// labelName matches O, B and I, alone or with a word for keyphrases.
var labelName = regexp.MustCompile(`^(O|[BI]([-_](KEY(WORD|PHRASE)?S?|KP|KWD?|PHRASE))?)$`)

// parseLabels reads a config's id2label.
func parseLabels(names map[int]string) (labels, error) {
	l := labels{-1, -1, -1}
	for id := range crf.Tags {
		if name := strings.ToUpper(names[id]); labelName.MatchString(name) {
			l[strings.IndexByte("OBI", name[0])] = id
		}
	}
	if len(names) != crf.Tags || slices.Contains(l[:], -1) {
		return l, fmt.Errorf("it is a tagger, but not of keyphrases: its labels are [%.100s]; "+
			"id2label in %s must name just O, B and I, or O, B-KEY and I-KEY",
			strings.Join(slices.Sorted(maps.Values(names)), ", "), configFile)
	}
	return l, nil
}

// byTag puts a number for each label in the order of the tags.
func (l labels) byTag(values []float32) (s crf.Scores) {
	for tag, id := range l {
		s[tag] = float64(values[id])
	}
	return s
}

// forbidden stands for a score of minus infinity, with which a CRF rules out a
// transition. It keeps the arithmetic finite even if every path is ruled out.
const forbidden = -1e6

// readChain returns the CRF in folder and its file. With no such file, it returns the zero chain.
func readChain(folder string, l labels) (chain crf.Chain, files []string, err error) {
	file, err := safetensors.Safetensors.OpenFiles(folder, crfFile)
	if errors.Is(err, fs.ErrNotExist) {
		return chain, nil, nil
	} else if err != nil {
		return chain, nil, err
	}
	start, err1 := file.Floats("start", crf.Tags)
	end, err2 := file.Floats("end", crf.Tags)
	transitions, err3 := file.Floats("transitions", crf.Tags, crf.Tags)
	if err := errors.Join(err1, err2, err3); err != nil {
		return chain, nil, fmt.Errorf("%s: %w", crfFile, err)
	}
	for _, values := range [][]float32{start, end, transitions} {
		for i, v := range values {
			if math.IsNaN(float64(v)) || math.IsInf(float64(v), 1) {
				return chain, nil, fmt.Errorf("%s: its scores are not numbers: it is damaged, or its training diverged", crfFile)
			}
			values[i] = max(v, forbidden)
		}
	}
	chain.Start, chain.End = l.byTag(start), l.byTag(end)
	for tag, id := range l {
		chain.Transitions[tag] = l.byTag(transitions[id*crf.Tags:])
	}
	return chain, file.Files, nil
}
