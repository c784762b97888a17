package model_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenter/tenter/internal/model"
)

var catalog = model.Catalog{
	"default":       {BaseURL: "https://a.test/v1", Model: "base", APIKeyEnv: "A"},
	"Reasoning":     {Model: "big"},
	"ReasoningFast": {Model: "quick", MaxEventBytes: 5000},
	"Fast":          {BaseURL: "https://b.test/v1"},
	"near":          {BaseURL: "https://A.test:443/v2", Model: "close"},
	"plain":         {BaseURL: "http://a.test/v1"},
	"own":           {BaseURL: "https://c.test", Model: "theirs", APIKeyEnv: "C"},
}

func TestNamesResolveAndKeysStayWithTheirOrigin(t *testing.T) {
	for name, want := range map[string]string{
		"":                "https://a.test/v1 base A 65536",
		"reasoning":       "https://a.test/v1 big A 65536",
		"ReasoningHeavy":  "https://a.test/v1 big A 65536",
		"Fast Reasoning":  "https://a.test/v1 quick A 5000",
		"REASONINGFAST":   "https://a.test/v1 quick A 5000",
		"General Purpose": "https://a.test/v1 base A 65536",
		"Long Context":    "https://a.test/v1 base A 524288",
		"My-Deployment":   "https://a.test/v1 My-Deployment A 65536",
		"Fast":            "https://b.test/v1 base  65536",
		"near":            "https://A.test:443/v2 close A 65536",
		"plain":           "http://a.test/v1 base  65536",
		"own":             "https://c.test theirs C 65536",
	} {
		e, err := catalog.Resolve(name)
		if got := fmt.Sprintf("%s %s %s %d", e.BaseURL, e.Model, e.APIKeyEnv, e.MaxEventBytes); err != nil || got != want {
			t.Errorf("%q gave %q and %v, want %q", name, got, err, want)
		}
	}
}

func TestAnIncompleteEndpointIsNoModel(t *testing.T) {
	for _, c := range []model.Catalog{nil, {"default": {Model: "m"}}, {"default": {BaseURL: "http://a.test"}}} {
		if _, err := c.Resolve("Fast"); err == nil || !strings.HasPrefix(err.Error(), "no model configured") {
			t.Errorf("%v gave %v", c, err)
		}
	}
}

func TestKeyVariablesAreListed(t *testing.T) {
	if got := catalog.KeyVariables(); !slices.Equal(got, []string{"A", "C"}) {
		t.Errorf("got %q", got)
	}
}
