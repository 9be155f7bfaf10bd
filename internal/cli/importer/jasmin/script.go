package jasmin

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
)

// object is a user, group, connector, filter or route, as the script leaves it.
type object struct {
	*importer.Group
	id       string
	disabled *importer.Line
	// used is set once a route that is carried names it.
	used bool
}

// idKeys gives the key that identifies what each command manages.
var idKeys = map[string]string{
	"user": "uid", "group": "gid", "smppccm": "cid", "httpccm": "cid", "filter": "fid",
	"mtrouter": "order", "morouter": "order", "mtinterceptor": "order", "mointerceptor": "order",
}

// script plays commands as jCli would.
type script struct {
	source *importer.Source
	// objects are by command, in the order in which they were added.
	objects map[string][]*object
	// session is the command that ok or ko will end, and target what it updates, if anything.
	session *importer.Line
	command string
	target  *object
	typed   []*importer.Line
}

// prompt is what a copy of a terminal has before each line.
var prompt = regexp.MustCompile(`^(jcli :|>)\s*`)

func play(source *importer.Source, name string) (*script, error) {
	lines, err := importer.ReadLines(name)
	if err != nil {
		return nil, err
	}
	s := &script{source: source, objects: map[string][]*object{}}
	for i, text := range lines {
		if text = prompt.ReplaceAllString(strings.TrimSpace(text), ""); text == "" || text[0] == '#' {
			continue
		}
		word, rest := cutWord(text)
		word = strings.ToLower(word)
		if _, isCommand := idKeys[word]; isCommand && strings.HasPrefix(rest, "-") {
			s.abandon("no ok follows it")
			s.run(word, rest, source.Add(name, i+1, word, rest))
		} else if s.session != nil {
			s.typeIn(name, i+1, word, rest)
		} else {
			s.other(name, i+1, word)
		}
	}
	if s.abandon("no ok follows it"); len(s.objects) == 0 {
		return nil, fmt.Errorf("%s has no command like user -a that ends with ok, so it is not a jCli script", name)
	}
	return s, nil
}

func cutWord(text string) (word, rest string) {
	if end := strings.IndexAny(text, " \t"); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}

func (s *script) other(file string, row int, word string) {
	switch word {
	case "persist", "quit", "exit", "help", "stats":
		s.source.Add(file, row, word, "").Take()
	case "load":
		s.source.Add(file, row, word, "").LeaveOut("a stored profile cannot be read; only what the script itself sets is carried")
	default: // It may be jCli's password.
		s.source.Add(file, row, "line", "").LeaveOut("it is not a command of jCli")
	}
}

func (s *script) find(command, id string) *object {
	if i := slices.IndexFunc(s.objects[command], func(o *object) bool { return o.id == id }); i >= 0 {
		return s.objects[command][i]
	}
	return nil
}

func (s *script) remove(command string, by *importer.Line, goes func(*object) bool) {
	s.objects[command] = slices.DeleteFunc(s.objects[command], func(o *object) bool {
		if goes(o) {
			o.LeaveOut("%s removes or replaces it", by.Place())
		}
		return goes(o)
	})
}

// options gives the short form of each long one.
var options = map[string]string{
	"--add": "-a", "--update": "-u", "--remove": "-r", "--flush": "-f", "--list": "-l", "--show": "-s",
	"--enable": "-e", "--disable": "-d", "--start": "-1", "--stop": "-0",
}

func (s *script) run(command, arguments string, line *importer.Line) {
	option, id := cutWord(strings.Replace(arguments, "=", " ", 1))
	option = cmp.Or(options[option], option)
	target := s.find(command, id)
	switch line.Take(); {
	case option == "-a" || option == "-u" && target != nil:
		s.session, s.command, s.target = line, command, nil
		if option == "-u" {
			s.target = target
		}
	case option == "-f":
		s.remove(command, line, func(*object) bool { return true })
	case option == "-l" || option == "-s":
	case !slices.Contains([]string{"-u", "-r", "-e", "-d", "-1", "-0"}, option):
		line.LeaveOut("the option %.20s sets nothing that can be carried", option)
	case target == nil:
		line.LeaveOut("the script has not added %.30q", id)
		if option == "-u" { // Its settings still follow.
			s.session, s.command, s.target = line, command, &object{Group: &importer.Group{Head: line}}
		}
	case option == "-r":
		s.remove(command, line, func(o *object) bool { return o == target })
	case option == "-d" || option == "-0":
		target.disabled = line
	default:
		target.disabled = nil
	}
}

var keyPattern = regexp.MustCompile(`^[a-zA-Z_ ]{1,70}$`)

func (s *script) typeIn(file string, row int, key, value string) {
	if key == "mt_messaging_cred" || key == "smpps_cred" {
		section, rest := cutWord(value)
		name, rest := cutWord(rest)
		key, value = strings.ToLower(key+" "+section+" "+name), rest
	}
	if key != "ok" && key != "ko" && (value == "" && key != "systype" || !keyPattern.MatchString(key)) {
		s.source.Add(file, row, "line", "").LeaveOut("it is not a key and its value")
		return
	}
	line := s.source.Add(file, row, key, value)
	switch key {
	case "ok":
		line.Take()
		s.save()
	case "ko":
		line.Take()
		s.abandon("ko abandons it")
	default:
		s.typed = append(s.typed, line)
	}
}

// gather ends the session, and puts its lines in a group.
func (s *script) gather(g *importer.Group) *importer.Group {
	for _, line := range s.typed {
		g.Set(line)
	}
	s.session, s.typed = nil, nil
	return g
}

func (s *script) abandon(why string) {
	if s.session != nil {
		s.gather(&importer.Group{Head: s.session}).LeaveOut("%s", why)
	}
}

func (s *script) save() {
	if s.target != nil {
		if s.gather(s.target.Group); s.target.id == "" {
			s.target.LeaveOut("the script has not added it")
		}
		return
	}
	o := &object{Group: s.gather(&importer.Group{Head: s.session})}
	if o.id = o.Take(idKeys[s.command]); idKeys[s.command] == "order" && strings.HasPrefix(o.kind(), "default") {
		o.id = "0"
	}
	if o.id == "" {
		o.LeaveOut("it has no %s", idKeys[s.command])
		return
	}
	s.remove(s.command, o.Head, func(earlier *object) bool { return earlier.id == o.id })
	s.objects[s.command] = append(s.objects[s.command], o)
}

func (o *object) kind() string { return strings.ToLower(o.Take("type")) }

// setting takes a line, and returns it unless it is absent or says None.
func (o *object) setting(key string) *importer.Line {
	if line := o.Line(key); line != nil && !slices.Contains([]string{"none", "nd"}, strings.ToLower(line.Take())) {
		return line
	}
	return nil
}

// isOff takes a switch, which is on unless it is given.
func isOff(line *importer.Line) bool {
	return slices.Contains([]string{"false", "0", "f", "n", "no"}, strings.ToLower(line.Take()))
}
