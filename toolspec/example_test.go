package toolspec_test

import (
	"fmt"

	"github.com/spotlight-tools/spotlight/toolspec"
)

func ExampleDiff() {
	tool := toolspec.Tool{Name: "delete-pet", Approval: &toolspec.Approval{Because: "It cannot be undone."}}
	before := &toolspec.Set{Tools: []toolspec.Tool{tool}}
	tool.Approval = nil
	after := &toolspec.Set{Tools: []toolspec.Tool{tool}}

	changes, err := toolspec.Diff(before, after)
	if err != nil {
		fmt.Println(err)
	}
	for _, change := range changes {
		if change.Impact == toolspec.Sensitive {
			fmt.Println(change.Tool, change.Message)
		}
	}
	// Output: delete-pet used to wait, and now runs without asking
}

func ExampleIndex_Search() {
	tools := []toolspec.Tool{
		{ID: "petstore.add-pet", Name: "add-pet", Description: "Add a pet."},
		{ID: "petstore.delete-pet", Name: "delete-pet", Description: "Delete a pet."},
	}
	index := toolspec.NewIndex(tools)
	for _, tool := range index.Search("remove pets", 1) {
		fmt.Println(tool.ID)
	}
	// Output: petstore.delete-pet
}
