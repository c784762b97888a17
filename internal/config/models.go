package config

import (
	"fmt"
	"strings"

	"github.com/tenter/tenter/internal/config/document"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/model"
)

const leastEventBytes = 4 << 10

var endpointKeys = document.Keys[*model.Endpoint]{
	{Name: "baseURL", Read: readBaseURL},
	{Name: "model", Read: func(e *model.Endpoint, f document.Field) { e.Model = f.Trimmed() }},
	{Name: "apiKeyEnv", Read: readKeyVariable},
	{Name: "apiVersion", Read: func(e *model.Endpoint, f document.Field) { e.APIVersion = f.Trimmed() }},
	{Name: "maxEventBytes", Read: func(e *model.Endpoint, f document.Field) {
		e.MaxEventBytes = f.Int(leastEventBytes, hook.MaxEventBytes)
	}},
	{Name: "structuredOutput", Read: func(e *model.Endpoint, f document.Field) { e.StructuredOutput = new(f.Bool()) }},
}

func readModels(s *Settings, f document.Field) {
	s.Models = model.Catalog{}
	for _, entry := range f.Fields() {
		name, _ := model.Canonical(strings.TrimSpace(entry.Key))
		if _, twice := s.Models[name]; twice {
			entry.Fail(fmt.Sprintf("%s is a second entry for %s", entry.Path, name), "Keep one of the two.")
		}
		s.Models[name] = readEndpoint(entry)
	}
}

func readEndpoint(entry document.Field) (e model.Endpoint) {
	for _, f := range entry.Fields() {
		// That is what base_url comes to.
		if f.Name == "baseUrl" {
			f.Name = "baseURL"
		}
		if !endpointKeys.ReadField(&e, f) {
			f.FailUnknown("key", endpointKeys.Names())
		}
	}
	return e
}

func readBaseURL(e *model.Endpoint, f document.Field) {
	e.BaseURL = f.Peek()
	if _, err := model.ParseBaseURL(e.BaseURL); err != nil {
		f.Fail(f.Path+" "+err.Error(), "Write an address such as http://127.0.0.1:11434/v1.")
	}
}

// readKeyVariable does not quote a bad value, which is most likely the key itself.
func readKeyVariable(e *model.Endpoint, f document.Field) {
	e.APIKeyEnv = f.Peek()
	if !document.VariableName.MatchString(e.APIKeyEnv) {
		f.Fail(f.Path+" is not the name of a variable",
			"Write a name such as MODEL_KEY, and put MODEL_KEY=VALUE in the file env, beside config.yaml.")
	}
}

// checkModel only warns: the files are sound, and it is the machine that lacks something.
func (snap *Snapshot) checkModel(h *hook.Hook) {
	if h.Type != hook.TypePrompt {
		return
	}
	e, err := snap.Settings.Models.Resolve(h.Model)
	switch {
	case err != nil:
		snap.warn(h, "model", "no model is configured, so this prompt hook fails whenever it runs",
			"Set baseURL and model under models.default in config.yaml.")
	case e.APIKeyEnv != "" && snap.Env[e.APIKeyEnv] == "":
		snap.warn(h, "model", fmt.Sprintf("the key of its model is in %s, which the env file does not set", e.APIKeyEnv),
			fmt.Sprintf("Add %s=VALUE to the file env, beside config.yaml: a server that starts by itself has no other variables.", e.APIKeyEnv))
	}
}
