package main

import (
	"io"

	"github.com/spf13/cobra"
)

func newHistorySchemaCommand() *cobra.Command {
	var place historyPlace
	var address string
	cmd := &cobra.Command{
		Use:   "schema",
		Short: "Print the SQL that sets up a history's table in Trino",
		Long: `Print the SQL that sets up a history's table in Trino, without contacting the cluster.
--engine runs these statements itself where it is allowed to.`,
		Example: "  repmerge history schema --history history/ --engine trino://trino.example.com:8080/hive/repmerge",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			history, err := place.create(cmd.Context())
			if err != nil {
				return err
			}
			defer history.Close()
			if !onTrino(address) {
				address = "trinos://localhost" // for the default catalog and schema
			}
			cluster, err := openTrino(address, history)
			if err != nil {
				return err
			}
			defer cluster.Close()
			_, err = io.WriteString(cmd.OutOrStdout(), cluster.Script())
			return err
		},
	}
	place.register(cmd)
	registerEngine(cmd, &address)
	return cmd
}
