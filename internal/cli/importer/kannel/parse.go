package kannel

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
)

// maxFiles stops includes that multiply.
const maxFiles = 10_000

// parser reads a file and those that it includes into groups.
type parser struct {
	source *importer.Source
	groups []*importer.Group
	// block has the lines since the last empty one.
	block []*importer.Line
	// open are the files that are being read, and folders are where they are.
	open    []fs.FileInfo
	folders []string
	files   int
}

func parse(source *importer.Source, name string) ([]*importer.Group, error) {
	p := parser{source: source}
	err := p.read(name)
	if err == nil && len(p.groups) == 0 {
		err = fmt.Errorf("%s has no line like group = core, so it is not Kannel's configuration", name)
	}
	return p.groups, err
}

// read takes a file, or every file of a folder.
func (p *parser) read(name string) error {
	info, err := os.Stat(name)
	switch p.files++; {
	case err != nil:
		return err
	case slices.ContainsFunc(p.open, func(open fs.FileInfo) bool { return os.SameFile(open, info) }):
		return fmt.Errorf("%s includes itself", name)
	case p.files > maxFiles:
		return fmt.Errorf("more than %d files are included", maxFiles)
	case info.IsDir():
		return p.readFolder(name)
	}
	lines, err := importer.ReadLines(name)
	p.open, p.folders = append(p.open, info), append(p.folders, filepath.Dir(name))
	for i := 0; i < len(lines) && err == nil; i++ {
		row, text := i+1, strings.TrimSpace(lines[i])
		var joined strings.Builder
		for ; strings.HasSuffix(text, `\`) && i+1 < len(lines) && (joined.Len() > 0 || text[0] != '#'); i++ {
			joined.WriteString(text[:len(text)-1])
			text = strings.TrimRight(lines[i+1], " \t")
		}
		err = p.line(name, row, joined.String()+text)
	}
	p.endBlock()
	p.open, p.folders = p.open[:len(p.open)-1], p.folders[:len(p.folders)-1]
	return err
}

func (p *parser) readFolder(name string) error {
	entries, err := os.ReadDir(name)
	for i := 0; i < len(entries) && err == nil; i++ {
		// A folder that Kubernetes mounts has links to folders.
		path := filepath.Join(name, entries[i].Name())
		if info, statErr := os.Stat(path); statErr != nil || !info.IsDir() {
			err = p.read(path)
		}
	}
	return err
}

var keyPattern = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,50}$`)

func (p *parser) line(file string, row int, text string) error {
	key, value, isSetting := strings.Cut(text, "=")
	switch key = strings.ToLower(strings.TrimSpace(key)); {
	case text == "":
		p.endBlock()
	case text[0] == '#':
	case !isSetting || !keyPattern.MatchString(key):
		p.source.Add(file, row, "line", "").LeaveOut("it is neither name = value nor a comment, which begins with #")
	case key == "include":
		line := p.setting(file, row, key, value)
		if err := p.read(p.find(line.Take())); err != nil {
			return fmt.Errorf("%s: include: %w", line.Place(), err)
		}
	default:
		p.block = append(p.block, p.setting(file, row, key, value))
	}
	return nil
}

// find looks beside the including files, and then in the working directory, where Kannel does.
func (p *parser) find(name string) string {
	for _, folder := range p.folders {
		if _, err := os.Stat(filepath.Join(folder, name)); err == nil && name != "" && !filepath.IsAbs(name) {
			return filepath.Join(folder, name)
		}
	}
	return name
}

var (
	quoted          = regexp.MustCompile(`^"(.*)"$`)
	quotedThenNoted = regexp.MustCompile(`^"((?:[^"\\]|\\.)*)"\s*#`)
	comment         = regexp.MustCompile(`\s+#.*`)
	unescape        = strings.NewReplacer(`\\`, `\`, `\"`, `"`)
	// freeText are the keys in whose values a # may be meant.
	freeText = regexp.MustCompile(`password$|^text$|^header$|^footer$|^reply-|^keyword|^aliases$|^const$`)
)

func (p *parser) setting(file string, row int, key, written string) *importer.Line {
	written = strings.TrimSpace(written)
	line := p.source.Add(file, row, key, written)
	if match := quotedThenNoted.FindStringSubmatch(written); match != nil {
		line.Value = unescape.Replace(match[1])
	} else if match := quoted.FindStringSubmatch(written); match != nil {
		line.Value = unescape.Replace(match[1])
	} else if !freeText.MatchString(key) {
		line.Value = comment.ReplaceAllString(written, "")
	} else if comment.MatchString(written) {
		line.Warn("as in Kannel, the # and what follows it are part of the value")
	}
	return line
}

// endBlock makes groups of the lines since the last empty one. The line that names a group need not be its first.
func (p *parser) endBlock() {
	block := p.block
	p.block = nil
	isHead := func(l *importer.Line) bool { return l.Key == "group" }
	first := slices.IndexFunc(block, isHead)
	if first < 0 {
		p.continueGroup(block)
		return
	}
	for i, line := range block {
		if i == 0 || isHead(line) && i > first {
			head := block[max(i, first)]
			head.Value = strings.ToLower(strings.TrimSpace(head.Value))
			p.groups = append(p.groups, &importer.Group{Head: head})
		}
		if !isHead(line) {
			p.groups[len(p.groups)-1].Set(line)
		}
	}
}

// continueGroup takes lines that a stray empty one has cut off. If they repeat a key,
// they are more likely another group, whose first line has been made a comment.
func (p *parser) continueGroup(block []*importer.Line) {
	last := len(p.groups) - 1
	stray := last >= 0 && !slices.ContainsFunc(block, func(l *importer.Line) bool { return p.groups[last].Line(l.Key) != nil })
	for _, line := range block {
		if stray {
			line.Warn("despite the empty line above, it is read as part of %s", p.groups[last].Head.Place())
			p.groups[last].Set(line)
		} else {
			line.LeaveOut("it is in no group: an empty line ends the one above")
		}
	}
}

// isOn takes a switch. Kannel reads any value that it does not know as true.
func isOn(line *importer.Line) bool {
	switch strings.ToLower(strings.TrimSpace(line.Take())) {
	case "false", "no", "off", "0":
		return false
	case "true", "yes", "on", "1":
	default:
		line.Note("as in Kannel, a value that is neither true nor false counts as true")
	}
	return line != nil
}

// entries takes a list that semicolons separate.
func entries(line *importer.Line) (list []string) {
	for entry := range strings.SplitSeq(line.Take(), ";") {
		if entry = strings.TrimSpace(entry); entry != "" {
			list = append(list, entry)
		}
	}
	return list
}
