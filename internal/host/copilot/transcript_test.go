package copilot_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/host/adaptertest"
)

const thisStop = 2000

func said(text string) string {
	return `{"type":"assistant.message","data":{"content":` + string(hook.Text(text)) + "}}\n"
}

func stopped(millis int) string {
	return fmt.Sprintf(`{"type":"hook.start","data":{"hookType":"agentStop","input":{"timestamp":%d}}}`+"\n", millis)
}

// stop returns the final answer that a hook sees, and what the user is told.
func stop(t *testing.T, path string, local bool) (answer, notice string) {
	t.Helper()
	r := adaptertest.Request("agentStop", fmt.Sprintf(`{"timestamp":%d,"transcriptPath":%s}`, thisStop, hook.Text(path)))
	r.Caller.Local = local
	o := adaptertest.Answer(t, adapter, r, adaptertest.Always(hook.Decision{Hooks: []hook.Trace{{Name: "h"}}}))
	return o.Events[0].FinalOutput, o.Recorded[0].Notification
}

func TestFinalAnswerIsTheMainAgentsLastMessage(t *testing.T) {
	long := strings.Repeat("long ", 100_000)
	for want, transcript := range map[string]string{
		"main":    said("earlier") + said("main") + `{"type":"assistant.message","data":{"content":"sub"},"agentId":"a"}` + "\n",
		long:      said("earlier") + said(long),
		"":        said("earlier") + `{"type":"user.message","data":{}}` + "\n",
		"summary": `{"type":"assistant.message","data":{"toolRequests":[{"name":"task_complete","arguments":{"summary":"summary"}}]}}` + "\n",
	} {
		path := filepath.Join(t.TempDir(), "events.jsonl")
		adaptertest.WriteFile(t, path, transcript+stopped(thisStop)+`{"type":"half a li`)
		if got, notice := stop(t, path, true); got != want || notice != "" {
			t.Errorf("the answer is %.20q (%s), want %.20q", got, notice, want)
		}
	}
}

func TestStopWaitsForItsOwnAnswer(t *testing.T) {
	path := filepath.Join(t.TempDir(), "events.jsonl")
	synctest.Test(t, func(t *testing.T) {
		rejected := said("rejected") + stopped(thisStop-1)
		go func() {
			for _, transcript := range []string{rejected, rejected + said("better") + stopped(thisStop)} {
				time.Sleep(time.Second + time.Millisecond)
				if err := os.WriteFile(path, []byte(transcript), 0o600); err != nil {
					t.Error(err)
				}
			}
		}()
		if got, notice := stop(t, path, true); got != "better" {
			t.Errorf("the answer is %q (%s)", got, notice)
		}
	})
}

func TestOnlyTheEndOfALongTranscriptIsRead(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "events.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	// A hole of 64 GiB takes no space, and could not be read in time.
	_, err = file.WriteAt([]byte("\n"+said("end")+stopped(thisStop)), 64<<30)
	if err := errors.Join(err, file.Close()); err != nil {
		t.Fatal(err)
	}
	if got, notice := stop(t, file.Name(), true); got != "end" {
		t.Errorf("the answer is %q (%s)", got, notice)
	}
}

func TestUserIsToldWhenTheAnswerCannotBeRead(t *testing.T) {
	dir := t.TempDir()
	stale, current, pipe := filepath.Join(dir, "stale"), filepath.Join(dir, "current"), filepath.Join(dir, "pipe")
	adaptertest.WriteFile(t, stale, said("rejected")+stopped(thisStop-1))
	adaptertest.WriteFile(t, current, said("private")+stopped(thisStop))
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		for path, cause := range map[string]string{stale: "in time", pipe: "not a regular file", current: "not on this machine"} {
			if got, notice := stop(t, path, path != current); got != "" || !strings.Contains(notice, cause) {
				t.Errorf("the answer is %q and the notice %q, want none and %q", got, notice, cause)
			}
		}
	})
}
