package hub

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// settings are the environment variables of Hugging Face's own client.
type settings struct {
	endpoint     *url.URL
	token        string
	cache        string
	offline      bool
	askTimeout   time.Duration // for an answer about a file
	stallTimeout time.Duration // between two reads of a download
}

func readSettings() (settings, error) {
	endpoint, err := url.Parse(strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return settings{}, errors.New("HF_ENDPOINT is not an address such as https://huggingface.co")
	}
	home := pathVar("HF_HOME")
	if home == "" {
		// Python's client uses ~/.cache on every system.
		home = filepath.Join(cmp.Or(pathVar("XDG_CACHE_HOME"), expandHome("~/.cache")), "huggingface")
	}
	cache := cmp.Or(pathVar("HF_HUB_CACHE"), pathVar("HUGGINGFACE_HUB_CACHE"), filepath.Join(home, "hub"))
	if strings.HasPrefix(cache, "~") {
		return settings{}, errors.New("there is no home folder to keep models in; set HF_HOME")
	}
	if cache, err = filepath.Abs(cache); err != nil {
		return settings{}, fmt.Errorf("the hub's cache folder: %w", err)
	}
	return settings{
		endpoint:     endpoint,
		token:        readToken(home),
		cache:        cache,
		offline:      flagVar("HF_HUB_OFFLINE") || flagVar("TRANSFORMERS_OFFLINE"),
		askTimeout:   secondsVar("HF_HUB_ETAG_TIMEOUT", 10),
		stallTimeout: secondsVar("HF_HUB_DOWNLOAD_TIMEOUT", 60),
	}, nil
}

func readToken(home string) string {
	if flagVar("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
		return ""
	}
	token := cmp.Or(os.Getenv("HF_TOKEN"), os.Getenv("HUGGING_FACE_HUB_TOKEN"))
	if token == "" {
		saved, _ := os.ReadFile(cmp.Or(pathVar("HF_TOKEN_PATH"), filepath.Join(home, "token"))) // most users have none
		token = string(saved)
	}
	return strings.TrimSpace(token)
}

func pathVar(name string) string { return expandHome(os.Getenv(name)) }

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}

func flagVar(name string) bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(os.Getenv(name)))
}

func secondsVar(name string, fallback float64) time.Duration {
	seconds, err := strconv.ParseFloat(os.Getenv(name), 64)
	if err != nil || seconds <= 0 {
		seconds = fallback
	}
	return time.Duration(seconds * float64(time.Second))
}
