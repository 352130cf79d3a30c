package ingest

import (
	"github.com/repmerge/repmerge/ingest/allure"
	"github.com/repmerge/repmerge/ingest/ctrf"
	"github.com/repmerge/repmerge/ingest/gotest"
	"github.com/repmerge/repmerge/ingest/junit"
	"github.com/repmerge/repmerge/ingest/playwright"
	"github.com/repmerge/repmerge/ingest/source"
)

// formats are asked in this order whether a file is theirs.
var formats = []*source.Format{
	&allure.Format,
	&junit.Format,
	&playwright.Blob,
	&playwright.JSON,
	&ctrf.Format,
	&gotest.Format,
}
