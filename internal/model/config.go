package model

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"paperpipe/internal/model/copier"
	"paperpipe/internal/model/network"
)

const configFile = "config.json"

// instead ends the refusal of an architecture.
const instead = "use a keyphrase model such as " + suggested + " (docs/models.md lists the kinds), or leave out --model"

// config is a config.json. Its sizes are read by package network.
type config struct {
	ModelType     string   `json:"model_type"`
	Architectures []string `json:"architectures"`
	text          []byte
}

// readConfig reads the config of a model whose model_type is supported, and refuses any other.
func readConfig(folder string) (*config, error) {
	text, err := readSmall(filepath.Join(folder, configFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("the folder has no config.json; give --model the folder that save_pretrained wrote")
	} else if err != nil {
		return nil, err
	}
	c := &config{text: text}
	if err := unmarshal(text, c); err != nil {
		return nil, fmt.Errorf("%s: %w", configFile, err)
	}
	if !network.Supported(c.ModelType) && !copier.Is(c.ModelType) {
		return nil, fmt.Errorf("its architecture, model_type %.40q, is not supported; %s", c.ModelType, instead)
	}
	return c, nil
}

func (c *config) hasClass(suffixes ...string) bool {
	return slices.ContainsFunc(c.Architectures, func(class string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(class, suffix) })
	})
}

// family returns the model's family, given what its pipeline.json says. It
// refuses a model that can give no keyphrases.
func (c *config) family(stated string) (string, error) {
	var family string
	switch unnamed := len(c.Architectures) == 0; {
	case copier.Is(c.ModelType):
		family = familyCopy
	case c.hasClass("ForTokenClassification") || unnamed && stated == familyTagger:
		family = familyTagger
		if _, err := c.labels(); err != nil {
			return "", err
		}
	case network.HasDecoder(c.ModelType):
		family = familySeq2Seq
		if !unnamed && !c.hasClass("ForConditionalGeneration", "WithLMHeadModel", "BartModel", "T5Model", "EncoderDecoderModel") {
			return "", fmt.Errorf("its architecture, %.60s, does not generate text; %s", c.Architectures[0], instead)
		}
	case stated == familyMasked:
		family = familyMasked
	default:
		// A masked generator's config is that of the BERT it was trained from.
		return "", fmt.Errorf(`it is an encoder (%s) with no tagging head, and no %s says "family": "masked"; train it first, or %s`,
			c.ModelType, settingsFile, instead)
	}
	if cmp.Or(stated, family) != family {
		return "", fmt.Errorf("%s says that its family is %s, but %s describes a %s model; take both files from one checkpoint",
			settingsFile, stated, configFile, family)
	}
	return family, nil
}

func (c *config) labels() (labels, error) {
	var tagger struct {
		Names map[int]string `json:"id2label"`
	}
	if err := unmarshal(c.text, &tagger); err != nil {
		return labels{}, fmt.Errorf("%s: %w", configFile, err)
	}
	return parseLabels(tagger.Names)
}

// checkEncoder refuses, by its small files, a model that OpenEncoder would.
func checkEncoder(folder string) error {
	_, err := readConfig(folder)
	return err
}

// checkGenerator refuses, by its small files, a model that Open would.
func checkGenerator(folder string) error {
	c, err := describe(folder)
	if err != nil {
		return err
	}
	_, err = c.config.family(c.settings.Family)
	return err
}
