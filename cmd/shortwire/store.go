package main

import "github.com/spf13/cobra"

func newStore() *cobra.Command {
	return newGroup("store", "Work on the message store", newBackup(), newStoreCopy())
}
