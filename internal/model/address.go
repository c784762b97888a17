package model

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"github.com/openai/openai-go/v3/option"
)

const deployments = "/openai/deployments/"

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// ParseBaseURL checks an endpoint's address. Its errors do not quote it, since it may hold a password.
func ParseBaseURL(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil || defaultPorts[u.Scheme] == "" || u.Hostname() == "":
		return nil, errors.New("is not an http:// or https:// address")
	case u.User != nil:
		return nil, errors.New("holds a user name or password; a key comes from apiKeyEnv")
	}
	// Portals show the whole address of the call, and people paste that.
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/chat/completions")
	return u, nil
}

func origin(address string) string {
	u, err := ParseBaseURL(address)
	if err != nil {
		return address
	}
	return u.Scheme + "://" + strings.ToLower(u.Hostname()) + ":" + cmp.Or(u.Port(), defaultPorts[u.Scheme])
}

// deploymentIn returns the deployment that a classic Azure address names, if it is one.
func deploymentIn(address string) string {
	u, err := ParseBaseURL(address)
	if err != nil {
		return ""
	}
	_, name, _ := strings.Cut(u.Path, deployments)
	return name
}

// Key returns the endpoint's key, which is empty if it needs none.
func (e Endpoint) Key(variable func(name string) (string, bool)) (string, error) {
	if e.APIKeyEnv == "" {
		return "", nil
	}
	key, _ := variable(e.APIKeyEnv)
	key = strings.TrimSpace(key)
	if key == "" {
		return "", fmt.Errorf("the key of model %s is missing: %s is not set; add it to the file env, beside config.yaml",
			e.Model, e.APIKeyEnv)
	}
	if strings.ContainsFunc(key, unicode.IsControl) {
		return "", fmt.Errorf("the key in %s holds a line break or a control character", e.APIKeyEnv)
	}
	return key, nil
}

// route tells the SDK where calls go and how the key travels.
func (e Endpoint) route(base url.URL, key string) []option.RequestOption {
	query := base.Query()
	root, _, classic := strings.Cut(base.Path, deployments)
	if e.APIVersion != "" {
		query.Set("api-version", e.APIVersion)
	}
	classic = classic || query.Has("api-version") && !strings.HasSuffix(root, "/v1")
	base.RawQuery, base.Fragment = "", ""
	if classic {
		base.Path, base.RawPath = strings.TrimSuffix(root, "/openai"), ""
		base = *base.JoinPath(deployments, url.PathEscape(e.Model), "/")
	}
	options := []option.RequestOption{option.WithBaseURL(base.String())}
	for name := range query {
		options = append(options, option.WithQuery(name, query.Get(name)))
	}
	switch {
	case key == "":
		return options
	case classic:
		return append(options, option.WithHeader("Api-Key", key))
	default:
		return append(options, option.WithAPIKey(key))
	}
}
