package config_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenter/tenter/internal/config"
)

func loadModels(t *testing.T, models string) *config.Snapshot {
	return config.Load(config.Sources{Settings: write(t, filepath.Join(t.TempDir(), "config.yaml"), "models: "+models)})
}

func TestModelsLoadInAnySpelling(t *testing.T) {
	s := loadModels(t, `{default: {base_url: "http://a.test/v1", model: small, api_key_env: KEY},
  Fast Reasoning: {model: quick, maxEventBytes: 8192, structuredOutput: false}, my_model: {model: mine}}`)
	for name, want := range map[string]string{
		"ReasoningFast": "http://a.test/v1 quick KEY 8192 true",
		"my_model":      "http://a.test/v1 mine KEY 65536 false",
	} {
		e, err := s.Settings.Models.Resolve(name)
		got := fmt.Sprintf("%s %s %s %d %t", e.BaseURL, e.Model, e.APIKeyEnv, e.MaxEventBytes, e.StructuredOutput != nil)
		if got != want {
			t.Errorf("%s is %q (%v, %v), want %q", name, got, err, s.Findings, want)
		}
	}
}

func TestBadModelsAreRefusedWithoutShowingASecret(t *testing.T) {
	for models, fault := range map[string]string{
		`[default]`:                             "it must be a map",
		`{default: {baseURL: "a.test:80"}}`:     "not an http:// or https:// address",
		`{default: {baseURL: "http://u:s3@a"}}`: "user name or password",
		`{default: {apiKeyEnv: sk-s3}}`:         "not the name of a variable",
		`{default: {apiKey: s3}}`:               "apiKeyEnv",
		`{default: {maxEventBytes: 10}}`:        "the least is 4096",
		`{Reasoning: {}, ReasoningHeavy: {}}`:   "a second entry for Reasoning",
	} {
		got := strings.Join(loadModels(t, models).Faults, "\n")
		if !strings.Contains(got, fault) || strings.Contains(got, "s3") {
			t.Errorf("%s gave %q, want %q", models, got, fault)
		}
	}
}
