package hookfile

import (
	"cmp"
	"strings"

	"github.com/tenter/tenter/internal/config/document"
)

const defaultModel = "ReasoningFast"

var promptKeys = document.Keys[*draft]{
	{Name: "prompt", Read: func(d *draft, f document.Field) { d.Prompt = f.Raw() }},
	{Name: "model", Read: func(d *draft, f document.Field) { d.Model = strings.TrimSpace(f.Raw()) }},
}

func finishPrompt(d *draft) {
	d.Model = cmp.Or(d.Model, defaultModel)
	if prompt := d.entry.Get("prompt"); prompt.IsBlank() {
		prompt.Fail("a prompt hook needs a prompt", "Add prompt: with the question for the model.")
	}
}
