// Command sugarme does with sugarme/tokenizer what `parts encode` does with ours. It is a
// module of its own, so that users of pipeline need not download the library.
//
//	sugarme TOKENIZER_JSON TEXT OUTPUT WORKERS
package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sugarme/tokenizer"
	"github.com/sugarme/tokenizer/pretrained"
)

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: sugarme TOKENIZER_JSON TEXT OUTPUT WORKERS")
	}
	workers, err := strconv.Atoi(os.Args[4])
	if err == nil {
		err = encode(os.Args[1], os.Args[2], os.Args[3], workers)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func encode(path, text, output string, workers int) error {
	content, err := os.ReadFile(text)
	if err != nil {
		return err
	}
	lines := strings.Split(strings.TrimSuffix(string(content), "\n"), "\n")
	tokenizers := make([]*tokenizer.Tokenizer, workers)
	for i := range tokenizers {
		if tokenizers[i], err = pretrained.FromFile(path); err != nil {
			return err
		}
	}
	start := time.Now()
	shares, failures := make([][]byte, workers), make([]error, workers)
	var encoding sync.WaitGroup
	for i, t := range tokenizers {
		encoding.Go(func() {
			shares[i], failures[i] = encodeAll(t, lines[i*len(lines)/workers:(i+1)*len(lines)/workers])
		})
	}
	encoding.Wait()
	fmt.Println(time.Since(start).Seconds())

	var ids []byte
	for _, share := range shares {
		ids = append(ids, share...)
	}
	return errors.Join(errors.Join(failures...), os.Mkdir(output, 0o755), os.WriteFile(filepath.Join(output, "ids"), ids, 0o644))
}

func encodeAll(t *tokenizer.Tokenizer, lines []string) ([]byte, error) {
	var ids []byte
	for _, line := range lines {
		encoding, err := t.EncodeSingle(line, false)
		if err != nil {
			return nil, err
		}
		for _, id := range append(encoding.Ids, -1) {
			ids = binary.LittleEndian.AppendUint32(ids, uint32(id))
		}
	}
	return ids, nil
}
