package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/store"
)

// historyPlace says where a history is, and which of its pipelines is meant.
type historyPlace struct {
	location       string
	suite          *pflag.Flag
	cacheFolder    string
	cacheMegabytes uint32
}

// register shares --suite with runFlags, if those came first.
func (p *historyPlace) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&p.location, "history", "", "the history: a `folder`, or an s3://, gs:// or azblob:// URL")
	flags.StringVar(&p.cacheFolder, "cache-dir", "", "keep copies of a bucket's files in this `folder` (default: in the user's cache)")
	flags.Uint32Var(&p.cacheMegabytes, "cache-size", 2048, "keep at most so many `megabytes` of them")
	fromEnvironment(flags, "history", "cache-dir", "cache-size")
	if flags.Lookup("suite") == nil {
		flags.String("suite", "", "the pipeline's `name`, where one history holds several")
		fromEnvironment(flags, "suite")
	}
	p.suite = flags.Lookup("suite")
}

// create opens a history that need not exist yet.
func (p *historyPlace) create(ctx context.Context) (*store.History, error) {
	if p.location == "" {
		return nil, errors.New("name the history's folder or bucket with --history")
	}
	return store.Open(ctx, p.location, store.Cache{Folder: p.cacheFolder, Bytes: int64(p.cacheMegabytes) << 20})
}

// existing opens a history, and gives the pipeline that --suite names, or else all.
func (p *historyPlace) existing(ctx context.Context) (history *store.History, pipelines []string, err error) {
	if history, err = p.create(ctx); err != nil {
		return nil, nil, err
	}
	if err = history.MustExist(); err == nil {
		pipelines, err = history.Pipelines(ctx)
	}
	if suite := p.suite.Value.String(); err == nil && suite != "" {
		if len(pipelines) > 0 && !slices.Contains(pipelines, store.PipelineOf(suite)) {
			err = fmt.Errorf("%s has no suite %q; it has %s", history, suite, strings.Join(pipelines, ", "))
		}
		pipelines = []string{store.PipelineOf(suite)}
	}
	if err != nil {
		return nil, nil, errors.Join(err, history.Close())
	}
	return history, pipelines, nil
}

// with makes a command's RunE from work on an existing history.
func (p *historyPlace) with(work func(*cobra.Command, *store.History, []string, *analytics.Engine) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		engine := analytics.Open()
		defer engine.Close()
		history, pipelines, err := p.existing(cmd.Context())
		if err != nil {
			return err
		}
		defer history.Close()
		return work(cmd, history, pipelines, engine)
	}
}
