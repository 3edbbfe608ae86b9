package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// maxSmallFile bounds a file of settings. Real ones have a few kilobytes.
const maxSmallFile = 4 << 20

// readSmall returns a file of settings, without the byte-order mark that some editors add.
func readSmall(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxSmallFile+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxSmallFile {
		return nil, fmt.Errorf("%s is over the limit of %d MiB for a file of settings", filepath.Base(path), maxSmallFile>>20)
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF")), nil
}

// unmarshal is json.Unmarshal with errors for the person who has to mend the file.
func unmarshal(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.As(err, &syntax):
		return fmt.Errorf("line %d: %w", 1+bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n")), err)
	case errors.As(err, &mismatch) && mismatch.Field == "":
		return errors.New("it must hold a JSON object")
	case errors.As(err, &mismatch):
		return fmt.Errorf("%q cannot be a JSON %.40s", mismatch.Field, mismatch.Value)
	}
	return err
}
