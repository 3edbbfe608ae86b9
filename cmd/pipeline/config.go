package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"paperpipe/internal/storage/decompress"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"
)

const maxConfigBytes = 1 << 20

// applyConfig sets the flags that a YAML file names and the command line does not.
func applyConfig(flags *pflag.FlagSet, path string) error {
	f, err := decompress.OpenText(path)
	if err != nil {
		return fmt.Errorf("--config: %w", err)
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, maxConfigBytes+1))
	if err == nil && len(content) > maxConfigBytes {
		err = errors.New("a config file may be 1 MB at most")
	}
	if err == nil {
		err = setFlags(flags, content)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func setFlags(flags *pflag.FlagSet, content []byte) error {
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) && (err != nil || !isNull(second.Content[0])) {
		return errors.New("there is a second YAML document; keep one")
	}
	root := document.Content[0]
	if root.Kind != yaml.MappingNode && !isNull(root) {
		return fmt.Errorf("line %d: expected lines such as `workers: 4`", root.Line)
	}
	seen := map[string]bool{}
	for i := 0; i < len(root.Content); i += 2 {
		key := root.Content[i]
		err := setFlag(flags, key.Value, root.Content[i+1])
		if seen[key.Value] {
			err = fmt.Errorf("%q is given twice", key.Value)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", key.Line, err)
		}
		seen[key.Value] = true
	}
	return nil
}

func isNull(n *yaml.Node) bool { return n.Tag == "!!null" }

func setFlag(flags *pflag.FlagSet, name string, node *yaml.Node) error {
	flag := flags.Lookup(name)
	if flag == nil || name == "config" || name == "help" {
		spelt := strings.ToLower(strings.ReplaceAll(strings.Trim(name, "- "), "_", "-"))
		if spelt != name && flags.Lookup(spelt) != nil {
			return fmt.Errorf("unknown key %q; did you mean %q?", name, spelt)
		}
		return fmt.Errorf("unknown key %q; the keys are this command's flags", name)
	}
	if flag.Changed {
		return nil
	}
	values, err := configValues(flag, resolved(node))
	for i := 0; i < len(values) && err == nil; i++ {
		err = flag.Value.Set(values[i])
		flag.Changed = true
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func resolved(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// configValues spells a key's value as the command line would, once for each use of the flag.
func configValues(flag *pflag.Flag, node *yaml.Node) (values []string, err error) {
	isFields := flag.Name == "field"
	items := []*yaml.Node{node}
	switch {
	case flag.Value.Type() == "bool":
		var on bool // YAML also has yes and no
		if isNull(node) || node.Decode(&on) != nil {
			return nil, errors.New("must be true or false")
		}
		return []string{fmt.Sprint(on)}, nil
	case node.Kind == yaml.MappingNode && isFields:
		for i := 0; i < len(node.Content); i += 2 {
			values = append(values, node.Content[i].Value+"="+resolved(node.Content[i+1]).Value)
		}
		return values, nil
	case node.Kind == yaml.SequenceNode && (isFields || flag.Value.Type() == "stringArray"):
		items = node.Content
	}
	for _, item := range items {
		if item = resolved(item); item.Kind != yaml.ScalarNode || isNull(item) {
			return nil, errors.New("needs one plain value; put quotes round one that starts with { or [")
		}
		values = append(values, expandHome(item.Value))
	}
	return values, nil
}

// expandHome does for the file what a shell does for the command line.
func expandHome(value string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(value, "~/") {
		return home + value[1:]
	}
	return value
}
