package node_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/testkit"
)

// The values are few, so that tenants often clash, and take what others have given up.
var (
	someNames      = []string{"a", "b", "c", "d", "e"}
	someSenders    = []string{"1069", "10690", "106901", "+106901", "1068", "Acme", "ACME", "Other"}
	someExtensions = []string{"0", "01", "7"}
	someLogins     = []string{"900001", "900002", "900003"}
	someKeys       = []string{"the-first-of-the-keys", "the-second-of-the-keys", "the-third-of-the-keys"}
)

const twoChannels = `
channels:
  - {name: plain, protocol: smpp, address: "127.0.0.1:12775", accounts: [{name: main, login: up, password: secret}]}
  - {name: based, protocol: smpp, address: "127.0.0.1:12776", base_number: "1069", accounts: [{name: main, login: up, password: secret}]}
routes: [{channels: [plain, based]}]
`

// A change updates the look-ups by its difference, and a start builds them from nothing.
func TestAfterAnyChangesANodeAnswersAsOneThatHasJustStarted(t *testing.T) {
	for seed, file := range []string{
		twoChannels,
		twoChannels + `tenants: [{name: filed, sender: "106907"}]` + "\n" + `keywords: [{tenant: filed, words: [HELLO], numbers: ["1068"]}]`,
	} {
		nodetest.Bubble(t, func(t *testing.T, network *testkit.Network) {
			changed, started := nodetest.Start(t, network, file), nodetest.Start(t, testkit.NewNetwork(), file)
			random, statuses := rand.New(rand.NewPCG(1, uint64(seed))), map[int]int{}
			earlier := map[*model.Config][]string{}
			for step := range 200 {
				method, path, body := someChange(random)
				status := changed.Admin(method, path, body).Status
				story := fmt.Sprint("seed ", seed, ", step ", step, ": ", method, " ", path, " ", body)
				require.Equal(t, started.Admin(method, path, body).Status, status, story)
				if statuses[status]++; status < http.StatusMultipleChoices && !strings.HasSuffix(path, "/preview") {
					started.Restart()
				}
				earlier[changed.Config()] = lookUps(changed.Config())
				require.Equal(t, lookUps(started.Config()), lookUps(changed.Config()), story)
				require.Equal(t, ownership(started), ownership(changed), story)
			}
			for cfg, answers := range earlier {
				require.Equal(t, answers, lookUps(cfg), "an earlier configuration")
			}
			for _, status := range []int{http.StatusOK, http.StatusNoContent, http.StatusBadRequest} {
				require.Greater(t, statuses[status], 10, "answers of %d", status)
			}
		})
	}
}

func someChange(random *rand.Rand) (method, path, body string) {
	pick := func(choices []string) string { return choices[random.IntN(len(choices))] }
	members := slices.DeleteFunc([]string{
		fmt.Sprintf(`"sender": %q`, pick(someSenders)),
		fmt.Sprintf(`"senders": [%q, %q]`, pick(someSenders), pick(someSenders)),
		fmt.Sprintf(`"extension": %q`, pick(someExtensions)),
		fmt.Sprintf(`"login": %q, "password": "secret12"`, pick(someLogins)),
		fmt.Sprintf(`"api_key": %q`, pick(someKeys)),
		fmt.Sprintf(`"rewrite": [{"sender": %q}]`, pick(someSenders)),
		fmt.Sprintf(`"formerly": %q`, pick(someNames)),
		`"suspended": true`,
	}, func(string) bool { return random.IntN(4) > 0 })
	path, body = "/admin/tenants/"+pick(someNames), "{"+strings.Join(members, ", ")+"}"
	switch random.IntN(8) {
	case 0, 1:
		return http.MethodDelete, path, ""
	case 2:
		return http.MethodPost, path + "/undo", ""
	case 3:
		return http.MethodPost, path + "/preview", body
	}
	return http.MethodPut, path, body
}

// lookUps says whom each name, id, login and key stands for.
func lookUps(cfg *model.Config) (answers []string) {
	note := func(question string, t *model.Tenant) {
		if t != nil {
			answers = append(answers, fmt.Sprint(question, ": ", t.ID, " ", t.Name, t.AllSenders(), slices.Index(cfg.Tenants, t)))
		}
	}
	for _, name := range someNames {
		note("name "+name, cfg.TenantNamed(name))
		for _, id := range []string{name, name + "~2", name + "~3"} {
			note("id "+id+" of "+cfg.Names.Tenants.Name(id), cfg.Tenant(id))
		}
	}
	for _, login := range someLogins {
		note(login, cfg.TenantByLogin(login))
	}
	for _, key := range someKeys {
		note(key, cfg.TenantByKey(key))
	}
	return answers
}

// ownership says who gets a reply to each number, and who may send as it.
func ownership(n *nodetest.Node) (answers []string) {
	cfg := n.Config()
	for _, number := range slices.Concat(someSenders, []string{"acme", "106900", "1069015", "10697", "106907", "555"}) {
		for i := range cfg.Channels {
			reply := &message.Message{From: "+8613800138000", To: number}
			reply.Content.Body = "hello"
			n.Admission.Rules().Receive(reply, &cfg.Channels[i], store.Conversation{})
			answers = append(answers, fmt.Sprint("to ", number, " on ", cfg.Channels[i].Name, ": ", reply.Tenant, " as ", reply.To))
		}
		for _, tenant := range cfg.Tenants {
			request := &admission.Request{From: number, To: []string{"+8613800138000"}}
			request.Content.Body = "hello"
			verdict := "accepted"
			if refusal := n.Admission.Preview(tenant, request, time.Now())[0].Refusal; refusal != nil {
				verdict = refusal.Code
			}
			answers = append(answers, fmt.Sprint(tenant.ID, " as ", number, ": ", verdict))
		}
	}
	return answers
}
