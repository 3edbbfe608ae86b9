// Command parts runs vocabulary training or encoding alone, as prep calls them, on a file
// with a document on each line. It prints the seconds that the benchmark compares.
//
//	parts train TEXT OUTPUT WORKERS
//	parts encode TOKENIZER TEXT OUTPUT WORKERS
package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"paperpipe/internal/tokenizer"
	"paperpipe/train/bpe"
)

func main() {
	took, err := run(os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(took.Seconds())
}

func run(args []string) (time.Duration, error) {
	usage := errors.New("usage: parts train TEXT OUTPUT WORKERS, or parts encode TOKENIZER TEXT OUTPUT WORKERS")
	if len(args) < 4 {
		return 0, usage
	}
	workers, err := strconv.Atoi(args[len(args)-1])
	if err != nil || workers < 1 {
		return 0, usage
	}
	output := args[len(args)-2]
	if err := os.Mkdir(output, 0o755); err != nil {
		return 0, err
	}
	switch {
	case args[0] == "train" && len(args) == 4:
		start := time.Now()
		err := train(args[1], output, workers)
		return time.Since(start), err
	case args[0] == "encode" && len(args) == 5:
		return encode(args[1], args[2], output, workers)
	}
	return 0, usage
}

// train is timed from opening the text to having written the vocabulary.
func train(text, output string, workers int) error {
	counts, err := count(text, workers)
	if err != nil {
		return err
	}
	model, err := bpe.Train(context.Background(), counts, 30_000, nil)
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(output, "sentencepiece.bpe.model"), model.SentencePiece(), 0o644),
		os.WriteFile(filepath.Join(output, "tokenizer.json"), model.TokenizerJSON(), 0o644))
}

func count(text string, workers int) (*bpe.Counts, error) {
	file, err := os.Open(text)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	blocks, tallies := make(chan string, workers), make([]*bpe.Counts, workers)
	var counting sync.WaitGroup
	for i := range tallies {
		tallies[i] = bpe.NewCounts()
		counting.Go(func() {
			for block := range blocks {
				for line := range strings.SplitSeq(block, "\n") {
					tallies[i].Add(line)
				}
			}
		})
	}
	for lines := bufio.NewReader(file); err == nil; {
		var block strings.Builder
		var rest string
		block.Grow(300 << 10)
		if _, err = io.CopyN(&block, lines, 256<<10); err == nil {
			rest, err = lines.ReadString('\n')
			block.WriteString(rest)
		}
		blocks <- block.String()
	}
	close(blocks)
	counting.Wait()
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	for _, tally := range tallies[1:] {
		tallies[0].Merge(tally)
	}
	return tallies[0], nil
}

// encode is timed from text in memory to ids in memory, and its caches start empty.
// The ids then go to a file as 32-bit integers, with -1 after each line.
func encode(path, text, output string, workers int) (time.Duration, error) {
	t, err := tokenizer.Load(path)
	if err != nil {
		return 0, err
	}
	content, err := os.ReadFile(text)
	if err != nil {
		return 0, err
	}
	lines := strings.Split(strings.TrimSuffix(string(content), "\n"), "\n")
	start := time.Now()
	shares := make([][]int32, workers)
	var encoding sync.WaitGroup
	for i := range shares {
		encoding.Go(func() {
			encoder, ids := t.NewEncoder(), make([]int32, 0, len(content)/workers/4)
			for _, line := range lines[i*len(lines)/workers : (i+1)*len(lines)/workers] {
				ids = append(encoder.Append(ids, line), -1)
			}
			shares[i] = ids
		})
	}
	encoding.Wait()
	took := time.Since(start)

	var ids []byte
	for _, share := range shares {
		if ids, err = binary.Append(ids, binary.LittleEndian, share); err != nil {
			return 0, err
		}
	}
	return took, os.WriteFile(filepath.Join(output, "ids"), ids, 0o644)
}
