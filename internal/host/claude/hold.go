package claude

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/host"
	"github.com/tenter/tenter/internal/host/copilot"
)

// holdNotice is for a failure whose text a hook changed, and Claude Code keeps as it was.
const holdNotice = title + " cannot replace or hide the text of this failed call, " +
	"so Tenter has stopped the conversation before the model reads it."

// clockSlack covers the rounding of Claude Code's times, and the start of a hook.
const clockSlack = 30 * time.Second

// hold is the path of a link that, while it exists, keeps a conversation from the model.
// It needs no server, can be made on a full disk, and leads to Claude Code's transcript.
type hold string

func holdOf(site host.Site, payload hook.JSON) hold {
	return hold(filepath.Join(site.Data, "held", name+"-"+sessionOf(payload)))
}

func (h hold) exists() bool {
	_, err := os.Lstat(string(h))
	return err == nil
}

func (h hold) place(payload hook.JSON) error {
	if !filepath.IsAbs(string(h)) {
		return errors.New("it has no data folder")
	}
	if err := os.MkdirAll(filepath.Dir(string(h)), 0o700); err != nil {
		return err
	}
	err := os.Symlink(cmp.Or(payload.Get("transcript_path").Str, "unknown"), string(h))
	if errors.Is(err, os.ErrExist) {
		return nil
	}
	return err
}

func (h hold) explain() string {
	return "Tenter has stopped this conversation: it may hold the text of a failed call that a hook hid, which " + title +
		" would send unchanged. Start a new one with /clear; until then, /btw or a ! command would send it too. " +
		"To go on, and let the model read that text: rm " + host.Quote(string(h))
}

// inherited reports whether a fork, whose source Claude Code does not name, may be of a held
// conversation: one in the same project, held after the source's last answer.
func (h hold) inherited(payload hook.JSON) bool {
	answered := time.Time{}
	if since := payload.Get("seconds_since_last_response"); since.Exists() {
		answered = time.Now().Add(-time.Duration(since.Int())*time.Second - clockSlack)
	}
	dir := filepath.Dir(string(h))
	holds, _ := os.ReadDir(dir) // There is no folder until the first hold.
	for _, entry := range holds {
		transcript, _ := os.Readlink(filepath.Join(dir, entry.Name()))
		info, err := entry.Info()
		if err == nil && info.ModTime().After(answered) && filepath.Dir(transcript) == filepath.Dir(payload.Get("transcript_path").Str) {
			return true
		}
	}
	return false
}

func (*adapter) Owns(event string) bool { return event == afterBatch || event == beforeCompact }

// Intercept stops a held conversation at each event that leads to the model.
func (a *adapter) Intercept(r *host.Request, site host.Site) []byte {
	if !a.Owns(r.Event) && r.Event != "UserPromptSubmit" {
		return nil
	}
	var stop reply
	h := holdOf(site, hook.JSON(r.Payload))
	switch held := !site.Paused && h.exists(); {
	case !held && r.Event == "UserPromptSubmit":
		return nil
	case !held:
	case r.Event == afterBatch:
		stop = reply{Continue: new(false), StopReason: h.explain()}
	case r.Event == beforeCompact:
		stop = reply{Decision: "block", Reason: h.explain()}
	default:
		stop = reply{Decision: "block", Reason: h.explain(), Specific: specific{Event: r.Event, HidePrompt: true}}
	}
	return host.Encode(stop)
}

// FollowUp prepares a session's shell, and holds the conversation that an answer asks to stop.
func (*adapter) FollowUp(r *host.Request, site host.Site, answer []byte) []byte {
	if r.Event != "SessionStart" && r.Event != "PostToolUseFailure" || copilot.IsGuest(r.Payload) {
		return answer
	}
	payload := hook.JSON(r.Payload)
	h, needed := holdOf(site, payload), hook.JSON(answer).Get("continue").Exists()
	if r.Event == "SessionStart" {
		if err := writeWrapper(sessionOf(payload), site.Getenv); err != nil {
			answer = notify(answer, "A failed command's output cannot be masked, so hiding it will stop the conversation: "+err.Error())
		}
		needed = payload.Get("source").Str == "fork" && h.inherited(payload)
	}
	if !needed {
		return answer
	}
	if err := h.place(payload); err != nil {
		return notify(answer, "Tenter could not stop the conversation, so the model reads a text that a hook hid: "+err.Error())
	}
	return notify(answer, h.explain())
}
