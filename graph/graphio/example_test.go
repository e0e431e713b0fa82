package graphio_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/smoothcut/smoothcut/graph/graphio"
)

func Example() {
	file := strings.NewReader("Source;Target;Weight\nann;bob;1,5\nann;bob;1\ncy;=1+1;2\n")
	network, err := graphio.ReadGraph(context.Background(), file, graphio.Options{Name: "friends.csv"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(network.Graph.Degrees(), network.Notes)
	if err := graphio.WritePartition(os.Stdout, graphio.ToCSV, network.IDs, network.Graph.Components(), nil); err != nil {
		log.Fatal(err)
	}
	// Output:
	// [2.5 2.5 2 2] [summed 1 repeated edge]
	// id,cluster
	// ann,0
	// bob,0
	// cy,1
	// '=1+1,1
}
