package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/internal/lab/demo"
)

func newDemo() *cobra.Command {
	var (
		options   demo.Options
		freePorts bool
		cluster   bool
		duration  time.Duration
	)
	ports := []struct {
		flag    string
		address *string
		usual   string
	}{
		{"api", &options.Ports.API, demo.DefaultPorts.API}, {"admin", &options.Ports.Admin, demo.DefaultPorts.Admin},
		{"smpp", &options.Ports.SMPP, demo.DefaultPorts.SMPP}, {"cmpp", &options.Ports.CMPP, demo.DefaultPorts.CMPP},
		{"sgip", &options.Ports.SGIP, demo.DefaultPorts.SGIP}, {"smgp", &options.Ports.SMGP, demo.DefaultPorts.SMGP},
	}
	command := &cobra.Command{
		Use: "demo", Short: "Run a gateway with simulated carriers and live traffic", Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			for _, port := range ports {
				if freePorts && !command.Flags().Changed(port.flag) {
					*port.address = ""
				}
			}
			ctx, cancel := lasting(command, duration)
			defer cancel()
			ctx, stop := whileWatched(ctx, command)
			defer stop()
			options.Out, options.Log = output(command), command.ErrOrStderr()
			if !cluster {
				return demo.Run(ctx, options)
			}
			binary, err := os.Executable()
			if err != nil {
				return err
			}
			return demo.RunCluster(ctx, options, binary)
		},
	}
	flags := command.Flags()
	for _, port := range ports {
		flags.StringVar(port.address, port.flag, port.usual, "the `address` of the "+port.flag+" port")
	}
	flags.BoolVar(&cluster, "cluster", false, "run three nodes; needs PostgreSQL and Consul installed")
	flags.BoolVar(&freePorts, "free-ports", false, "take any free port for each that is not given")
	flags.DurationVar(&options.Interval, "interval", time.Second, "the time between messages")
	flags.DurationVar(&duration, "duration", 0, "stop after this long (default: when interrupted)")
	return command
}

// whileWatched ends ctx when the terminal or the pipe that takes the output closes.
// Either would kill the demo before it had removed its files and ended its servers.
func whileWatched(ctx context.Context, command *cobra.Command) (context.Context, context.CancelFunc) {
	// Broken sockets raise SIGPIPE too, so the failed write is what counts.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	command.SetOut(watchedWriter{command.OutOrStdout(), stop})
	return ctx, stop
}

type watchedWriter struct {
	io.Writer
	failed func()
}

func (w watchedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if err != nil {
		w.failed()
	}
	return n, err
}
