// Package kannel runs Kannel on loopback, as a yardstick and as an outside peer.
package kannel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
)

// Username and Password are the account on the sendsms port.
const (
	Username = "tester"
	Password = "secret12"
)

// ErrNotInstalled means that bearerbox or smsbox was not found.
var ErrNotInstalled = errors.New("kannel is not installed")

// Config is a Kannel with no store and no log that takes HTTP and sends SMPP.
type Config struct {
	// Dir holds its configuration and output.
	Dir string
	// SMSC is the SMPP server to which it binds as a transceiver.
	SMSC            string
	Login, Password string
	// SendURL, in place of SMSC, makes the link smsc = http of the generic type, which takes its receipts at Receipts.
	SendURL, Receipts string
	// Binds defaults to 1, and Window to 10.
	Binds, Window int
	// ImmediateReply answers HTTP before the message has been routed.
	ImmediateReply bool
	// ReplyURL, with Kannel's escapes, is fetched for each message from a phone.
	ReplyURL string
}

// Kannel is a running bearerbox and smsbox.
type Kannel struct {
	// Address is where /cgi-bin/sendsms is served.
	Address string

	admin, box string
	processes  []*child.Process
}

var configuration = template.Must(template.New("").Funcs(template.FuncMap{
	"host": func(address string) (string, error) { host, _, err := net.SplitHostPort(address); return host, err },
	"port": func(address string) (string, error) { _, port, err := net.SplitHostPort(address); return port, err },
}).Parse(`group = core
admin-interface = 127.0.0.1
admin-port = {{port .Admin}}
admin-password = ` + Password + `
smsbox-interface = 127.0.0.1
smsbox-port = {{port .Box}}
dlr-storage = internal

group = smsc
smsc-id = upstream
{{- if .SendURL}}
smsc = http
system-type = generic
port = {{port .Receipts}}
connect-allow-ip = 127.0.0.1
send-url = "{{.SendURL}}"
status-success-regex = "^OK"
generic-foreign-id-regex = "^OK (.+)"
{{- else}}
smsc = smpp
instances = {{.Binds}}
host = {{host .SMSC}}
port = {{port .SMSC}}
transceiver-mode = true
smsc-username = "{{.Login}}"
smsc-password = "{{.Password}}"
system-type = ""
{{- end}}
max-pending-submits = {{.Window}}

group = smsbox
bearerbox-host = 127.0.0.1
sendsms-interface = 127.0.0.1
sendsms-port = {{port .Address}}
immediate-sendsms-reply = {{.ImmediateReply}}

group = sendsms-user
username = ` + Username + `
password = ` + Password + `
max-messages = 20
concatenation = true
{{if .ReplyURL}}
group = sms-service
keyword = default
catch-all = true
max-messages = 0
get-url = "{{.ReplyURL}}"
{{end}}`))

// Start returns once every bind is up and messages can be sent.
func Start(ctx context.Context, config Config) (*Kannel, error) {
	config.Binds, config.Window = cmp.Or(config.Binds, 1), cmp.Or(config.Window, 10)
	k := &Kannel{}
	if err := k.configure(config); err != nil {
		return nil, err
	}
	return k.start(ctx, config.Dir, config.Binds)
}

// StartIn is Start for a folder that has a kannel.conf. The file's admin-password must be Password,
// and admin and address must be where it serves its status and sendsms.
func StartIn(ctx context.Context, dir, admin, address string, binds int) (*Kannel, error) {
	return (&Kannel{Address: address, admin: admin}).start(ctx, dir, binds)
}

func (k *Kannel) start(ctx context.Context, dir string, binds int) (*Kannel, error) {
	err := k.run(ctx, dir, "bearerbox", func() bool {
		return strings.Count(k.status(ctx), "(online ") == binds
	})
	if err == nil {
		err = k.run(ctx, dir, "smsbox", func() bool {
			return strings.Contains(k.status(ctx), "smsbox:") && child.Listening(k.Address)
		})
	}
	if err != nil {
		k.Stop()
		return nil, err
	}
	return k, nil
}

const configFile = "kannel.conf"

func (k *Kannel) configure(config Config) error {
	if err := child.FreeAddresses(&k.Address, &k.admin, &k.box); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(config.Dir, configFile))
	if err != nil {
		return err
	}
	return errors.Join(configuration.Execute(file, struct {
		Config
		Address, Admin, Box string
	}{config, k.Address, k.admin, k.box}), file.Close())
}

func (k *Kannel) run(ctx context.Context, dir, name string, ready func() bool) error {
	path, err := exec.LookPath(name)
	if err != nil {
		// Debian's folder for it is not on an ordinary user's PATH.
		if path, err = exec.LookPath(filepath.Join("/usr/sbin", name)); err != nil {
			return fmt.Errorf("%w: %w", ErrNotInstalled, err)
		}
	}
	process, err := child.Start(dir, path, "--verbosity", "4", configFile)
	if err != nil {
		return err
	}
	k.processes = append(k.processes, process)
	return process.Await(ctx, name, ready)
}

// status returns bearerbox's status page, or nothing while it has none.
func (k *Kannel) status(ctx context.Context) string {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+k.admin+"/status.txt?password="+Password, nil)
	if err != nil {
		return ""
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	return string(page)
}

// Usage is the sum over both processes.
func (k *Kannel) Usage() (total child.Usage, err error) {
	for _, process := range k.processes {
		usage, err := process.Usage()
		if err != nil {
			return total, err
		}
		total = child.Usage{CPU: total.CPU + usage.CPU, Resident: total.Resident + usage.Resident, Peak: total.Peak + usage.Peak}
	}
	return total, nil
}

// Stop kills both processes.
func (k *Kannel) Stop() {
	for _, process := range k.processes {
		process.Kill()
	}
}
