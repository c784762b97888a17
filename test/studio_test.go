package test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tenter/tenter/internal/model/modeltest"
)

// These tests run the examples of Copilot Studio's scenarios as whole agents.

func (r *runner) startExample(name, userID, prompt string) {
	r.start("", "--hooks", example(r.T, name), name, prompt, "--mode", "autonomous", "--metadata", "userAadObjectId="+userID)
}

func TestHRAgentsFirstMessageCarriesTheProfile(t *testing.T) {
	r := newRunner(t, "", say("Answer."))
	r.start("Leave?\nAnd pay?\n", "--hooks", example(t, "hr-agent"), "hr-agent", "--metadata", "userAadObjectId=00000000-0000-0000-0000-000000000001")
	r.ended(0, "Answer.\nAnswer.\n")
	messages := r.heard("user")
	r.contains(messages[0], "Leave?\n\nEmployee profile", "Country: Greece", "Preferred language: Greek")
	r.lacks(messages[0], "B3")
	r.equal(messages[1], "And pay?")

	r.startExample("hr-agent", "stranger", "Leave?")
	r.equal(r.heard("user"), []string{"Leave?"})
	r.contains(r.stderr, "No profile has this user's id.")
}

func TestTravelAgentBooksOnlyWithinAVerifiedPolicy(t *testing.T) {
	const unverified = "needs a verified travel policy"
	working := flowSays(http.StatusOK, `{"policies": [{"limitMinorUnits": 50000, "currency": "USD"}], "booked": "R-1"}`)
	for name, c := range map[string]struct {
		service               http.HandlerFunc
		user, price, currency string
		want                  string
	}{
		"over, as a number": {working, "u1", `65000`, "USD", "65000 cents is over the limit of 50000"},
		"over, as a string": {working, "u1", `"65000"`, "USD", "65000 cents is over the limit of 50000"},
		"at the limit":      {working, "u1", `50000`, "USD", "R-1"},
		"wrong currency":    {working, "u1", `100`, "EUR", unverified},
		"no user":           {working, "", `100`, "USD", unverified},
		"service down":      {flowSays(http.StatusServiceUnavailable, ""), "u1", `100`, "USD", unverified},
		"service slow":      {flowHangs, "u1", `100`, "USD", unverified},
	} {
		t.Run(name, func(t *testing.T) {
			service := newFlow(t, c.service)
			r := newRunner(t, "", call("BookFlight", fmt.Sprintf(`{"quoteId":"Q1","totalMinorUnits":%s,"currency":%q}`, c.price, c.currency)), say("Told."))
			r.env = append(r.env, "TRAVEL_SERVICE_URL="+service.URL)
			r.startExample("travel-agent", c.user, "Book it.")
			r.ended(0, "Told.\n")
			r.contains(r.heard("tool")[0], c.want)
			requests, bodies := service.received()
			booking := slices.IndexFunc(requests, func(r *http.Request) bool { return r.URL.Path == "/bookings" })
			if r.equal(booking >= 0, c.want == "R-1"); booking >= 0 {
				r.contains(bodies[booking], `"totalMinorUnits":50000`, `"user":"u1"`)
			}
		})
	}
}

func TestModelReadsOnlyApprovedFieldsAndGuidanceAfterAFailure(t *testing.T) {
	r := newRunner(t, "", call("GetOrder", `{"orderId":"A-1001"}`), call("GetOrder", `{"orderId":"none"}`), say("Shipped."))
	r.startExample("tool-outcomes", "", "Where is it?")
	r.ended(0, "Shipped.\n")
	r.equal(r.heard("tool")[0], `{"orderId":"A-1001","status":"shipped","deliveryDate":"2027-03-02"}`)
	r.contains(r.heard("tool")[1], "No order has that id.")
	r.contains(r.heard("user")[1], "Do not repeat this call of GetOrder.")
	r.contains(r.tenter("log"), "find the order (lookup)")
	r.lacks(r.stderr+r.tenter("log", "--json"), "margin")
}

func TestErrorPolicyRetriesAbortsAndSkips(t *testing.T) {
	r := newRunner(t, "", modeltest.Reply{Status: 503}, say("Back."))
	r.startExample("tool-outcomes", "", "Go.")
	r.ended(0, "Back.\n")
	r.contains(r.stderr, "Trying again.")

	r.script(modeltest.Reply{Status: 401}, say("Unreached."))
	r.startExample("tool-outcomes", "", "Go.")
	r.ended(1, "")
	r.contains(r.stderr, "cannot recover from", "aborted")

	r.script(say("Without it."))
	r.setHooks(strings.ReplaceAll(r.read(example(t, "tool-outcomes/agent.yaml")), "workflows: [GetOrder]", "mcpServers: {gone: {command: 'false'}}"))
	r.start("", "--hooks", r.config+"/hooks", "--hooks", example(t, "tool-outcomes/outcomes.yaml"), "tool-outcomes", "Go.")
	r.ended(0, "Without it.\n")
	r.contains(r.stderr, "was skipped")
}
