package main

import (
	"fmt"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/render/page"
)

// pageFlags are merge's flags for the HTML report.
type pageFlags struct {
	options page.Options
	open    bool
}

func (p *pageFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&p.options.Title, "title", "", "the report's `name`")
	flags.BoolVar(&p.options.SingleFile, "single-file", false,
		fmt.Sprintf("put all details, and up to %d MB of attachments, into index.html", page.MostEmbedded>>20))
	flags.BoolVar(&p.open, "open", false, "open the report in a browser")
	fromEnvironment(flags, "title")
}

// show opens the finished report if asked to. A machine without a browser leaves the verdict alone.
func (p *pageFlags) show(cmd *cobra.Command, index string) {
	if !p.open {
		return
	}
	browser.Stdout, browser.Stderr = nil, nil // a browser that inherits them keeps a pipeline open
	if err := browser.OpenFile(index); err != nil {
		say(cmd, "could not open %s in a browser: %v", index, err)
	}
}
