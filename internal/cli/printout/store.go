package printout

import (
	"fmt"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblefiles"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
)

var folderStates = map[pebblefiles.State]string{
	pebblefiles.Backup:   "a backup",
	pebblefiles.Stopped:  "a store that was stopped cleanly",
	pebblefiles.Running:  "a store that was not stopped cleanly",
	pebblefiles.Opening:  "a store that was not stopped cleanly",
	pebblefiles.Unlisted: "a store with no list of its files",
}

const setAsideHeading = "A node has already set aside:"

// BackupDamage warns of what a backup is known to lack.
func BackupDamage(all []store.Damage) string {
	return section("Warning: the store has been damaged, and the copy lacks what it lacks. Keep an earlier backup too.", all)
}

// Verified describes what was found in a folder.
func Verified(dir string, r *pebblestore.Report) string {
	text := fmt.Sprintf("%s is %s.\n", Plain(dir), folderStates[r.State]) + section("Damaged files:", r.Faults)
	// Records are read only from sound files.
	if len(r.Faults) == 0 {
		text += contents("It", r) + section("Damaged records:", r.Damage) + section(setAsideHeading, r.SetAside)
	}
	if r.Sound() {
		text += "It is sound."
	}
	return text
}

// Repaired describes a repaired copy.
func Repaired(to string, r *pebblestore.Report) string {
	text := section("Damaged files:", r.Faults) + section(setAsideHeading, r.SetAside) + section("In the copy:", r.Damage)
	if len(r.Damage) == 0 {
		text += "Nothing was given up.\n"
	}
	return text + contents("The copy", r) + fmt.Sprintf("To use it, put %s in the place of node.data_dir.", Plain(to))
}

func contents(subject string, r *pebblestore.Report) string {
	if r.Unmigrated {
		return subject + " has an earlier release's messages. They are decoded when a node migrates them, so only the files were checked.\n"
	}
	return fmt.Sprintf("%s has %s, %d of them unfinished.\n", subject, Count(r.Messages, "message"), r.Unfinished)
}

// section is empty unless it has items.
func section[T store.Damage | pebblefiles.Fault](heading string, items []T) string {
	if len(items) == 0 {
		return ""
	}
	var text strings.Builder
	fmt.Fprintln(&text, heading)
	for _, item := range items {
		fmt.Fprintln(&text, " ", Plain(fmt.Sprint(item)))
	}
	return text.String()
}
