package network

import (
	"encoding/json"
	"fmt"
)

// architectures gives, by model_type, the defaults that a config is read over.
var architectures = map[string]func() encoder{
	"bart": newBART, "t5": newT5, "bert": newBERT, "roberta": newRoBERTa, "distilbert": newDistilBERT,
	"encoder-decoder": func() encoder { return new(bertPair) },
}

// Supported reports whether this package knows a model_type.
func Supported(modelType string) bool { return architectures[modelType] != nil }

// HasDecoder reports whether Build knows a model_type.
func HasDecoder(modelType string) bool {
	if !Supported(modelType) {
		return false
	}
	_, ok := architectures[modelType]().(encoderDecoder)
	return ok
}

// parseAs reads and checks a config, whose architecture must be a T. If it is not, otherwise says why.
func parseAs[T encoder](config []byte, otherwise string) (T, error) {
	arch, err := parse[T](config, otherwise)
	if err == nil {
		err = arch.validate()
	}
	if err != nil {
		return arch, fmt.Errorf("config.json: %w", err)
	}
	return arch, nil
}

func parse[T encoder](config []byte, otherwise string) (arch T, err error) {
	var kind struct {
		ModelType string `json:"model_type"`
	}
	if err := json.Unmarshal(config, &kind); err != nil {
		return arch, err
	}
	if !Supported(kind.ModelType) {
		return arch, fmt.Errorf("model_type %.40q is not supported", kind.ModelType)
	}
	arch, ok := architectures[kind.ModelType]().(T)
	if !ok {
		return arch, fmt.Errorf("model_type %q %s", kind.ModelType, otherwise)
	}
	return arch, json.Unmarshal(config, arch)
}

// Bounds on a configuration, far above any published model's.
const (
	maxLayers = 256
	maxSize   = 1 << 20
)

func checkRange(key string, v, most int) error {
	if v < 1 || v > most {
		return fmt.Errorf("%s is %d; it must be from 1 to %d", key, v, most)
	}
	return nil
}

func checkHeads(key string, heads, width int) error {
	if heads > 0 && width%heads != 0 {
		return fmt.Errorf("the model's width, %d, is not a multiple of %s", width, key)
	}
	return checkRange(key, heads, width)
}
