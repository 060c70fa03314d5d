package trim

import (
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/rawjson"
)

// A table holds lists of columns and lists of rows. They need not be side by side: BigQuery has its columns in
// schema.fields, beside rows.
type table struct{ headers, rows []*value }

// nameByHeaders names the cells of the rows in an object, after the columns in it. loose holds what its members
// have left over, and the result is what it leaves over itself.
func (h *Hider) nameByHeaders(object *value, loose table) table {
	for _, member := range object.inner {
		switch {
		case !member.isList() || len(member.inner) == 0 || listsNames(member.word):
		case holdsRows(member.word) && !slices.ContainsFunc(member.inner, isNoRow):
			loose.rows = append(loose.rows, member)
		case holdsColumns(member.word) && !member.inner[0].isList():
			loose.headers = append(loose.headers, member)
		}
	}
	if len(loose.headers) == 0 || len(loose.rows) == 0 {
		return loose
	}
	if header := loose.headers[0]; !strings.Contains(plain(string(header.text)), "value") { // Its rows may be pairs.
		for _, rows := range loose.rows {
			rows.hasHeader = hasWidth(rows, len(header.inner))
		}
	}
	var headers [][][]string // The columns of each header that has a hidden field.
	var names []string
	for _, header := range loose.headers {
		if columns := h.columnsOf(header); columns != nil {
			headers = append(headers, columns)
			names = append(names, slices.Concat(columns...)...)
		}
	}
	names = distinct(names)
	for _, rows := range loose.rows {
		if len(headers) == 1 && hasWidth(rows, len(headers[0])) && !mayBeColumns(rows, object) {
			nameCells(rows.inner, headers[0])
		} else if len(names) > 0 {
			rows.addNames(names)
			rows.isGuess = true
		}
	}
	return table{}
}

// nameByWidth handles lists side by side whose keys do not both say that they are a table's, so that their widths
// have to.
func (h *Hider) nameByWidth(object *value) {
	const mostMembers = 100 // An object with more is a map of records.
	if len(object.inner) > mostMembers {
		return
	}
	for _, header := range object.inner {
		if !header.isList() || listsNames(header.word) {
			continue
		}
		columns := h.columnsOf(header)
		isSure := holdsColumns(header.word)
		if columns == nil || !isSure && (len(columns) == 1 || !header.inner[0].isString()) {
			continue
		}
		for _, list := range object.inner {
			isOneRow := isSure && holdsRows(list.word) && len(list.inner) == len(columns)
			switch {
			case list == header, !list.isList(), listsNames(list.word):
			case hasWidth(list, len(columns)):
				nameCells(list.inner, columns)
			case isOneRow && !isContainer(list.inner[0]):
				nameCells([]*value{list}, columns)
			}
		}
	}
}

// directionOf returns ROWS or COLUMNS, where Google Sheets says which of them the lists in an object are.
func directionOf(object *value) string {
	for _, member := range object.inner {
		if member.word == "majordimension" {
			return string(rawjson.Text(member.text))
		}
	}
	return ""
}

// nameByOwnHeader handles a list of lists that has its names in it: in the first row, or at the start of each.
func (h *Hider) nameByOwnHeader(list *value, direction string) {
	if !list.isList() || list.hasHeader || listsNames(list.word) || slices.ContainsFunc(list.inner, isNoRow) {
		return
	}
	if len(list.inner) == 0 || !list.inner[0].isList() && !strings.Contains(list.word, "row") {
		return // These are records that each have a list.
	}
	var columns [][]string
	for i, row := range list.inner {
		nameCells(list.inner[i:i+1], columns)
		cells := cellsOf(row)
		// A title may come before the header, so each row that is the widest so far counts as one.
		if len(cells) > len(columns) && direction != "COLUMNS" {
			columns = append(columns, make([][]string, len(cells)-len(columns))...)
			for at, names := range h.columnsOf(&value{inner: cells}) {
				columns[at] = joinNames(columns[at], names)
			}
		}
		isPair := len(cells) == 2 && direction != "ROWS" && row.isList()
		if len(cells) > 1 && (isPair || direction == "COLUMNS") {
			names := h.namesOf(cells[0])
			for _, cell := range cells[1:] {
				cell.addNames(names)
			}
		}
	}
}

// columnsOf returns the hidden fields that each column of a header stands for, or nil if none stands for any.
func (h *Hider) columnsOf(header *value) (columns [][]string) {
	for i, column := range header.inner {
		names := h.namesOf(column)
		for _, member := range column.inner {
			if member.isList() && holdsColumns(member.word) { // The column is itself a record.
				names = append(names, h.innerNames(column, member)...)
			}
		}
		if len(names) == 0 {
			continue
		}
		if columns == nil {
			columns = make([][]string, len(header.inner))
		}
		columns[i] = names
	}
	return columns
}

// innerNames returns the hidden fields among a column's own columns, as paths from the row.
func (h *Hider) innerNames(column, header *value) []string {
	names := slices.Concat(h.columnsOf(header)...)
	if len(names) == 0 {
		return nil
	}
	outer := string(rawjson.Text(rawjson.Get(column.text, "name")))
	for i := range names {
		names[i] = outer + "." + names[i]
	}
	return names
}

func nameCells(rows []*value, columns [][]string) {
	if columns == nil {
		return
	}
	for _, row := range rows {
		cells := cellsOf(row)
		for i, cell := range cells[:min(len(cells), len(columns))] {
			cell.addNames(columns[i])
		}
	}
}

// cellsOf returns the cells of a row, which is a list or an object around one.
func cellsOf(row *value) (cells []*value) {
	if row.isList() {
		return row.inner
	}
	for _, member := range row.inner {
		if holdsCells(member) {
			cells = append(cells, member.inner...)
		}
	}
	return cells
}

func holdsCells(member *value) bool {
	isWrapper := slices.Contains([]string{"f", "c", "row", "cells", "data"}, member.word)
	return member.isList() && (isWrapper || hasSuffix(member.word, "values"))
}

func isContainer(v *value) bool { return rawjson.IsContainer(v.text) }

func isNoRow(v *value) bool {
	return !v.isList() && string(v.text) != "null" && !slices.ContainsFunc(v.inner, holdsCells)
}

func hasWidth(rows *value, width int) bool {
	return !slices.ContainsFunc(rows.inner, func(row *value) bool { return isNoRow(row) || len(cellsOf(row)) != width })
}

// mayBeColumns reports whether a square of cells may hold a list for each column, as a data frame does.
func mayBeColumns(rows, object *value) bool {
	isSquare := len(rows.inner) > 1 && hasWidth(rows, len(rows.inner))
	return isSquare && rows.word == "values" && !slices.Contains(object.inner, rows)
}

func holdsColumns(word string) bool {
	return strings.Contains(word, "column") || hasSuffix(word, "fields", "headers", "names") ||
		slices.Contains([]string{"cols", "header", "head", "keys", "meta", "metadata", "schema", "rowtype"}, word)
}

func holdsRows(word string) bool {
	return hasSuffix(word, "rows", "values", "data", "records", "results", "rowset") ||
		slices.Contains([]string{"row", "dataarray", "items", "result", "table"}, word)
}

// listsNames reports whether a list under this key has only names of fields, and none of their values.
func listsNames(word string) bool {
	return strings.HasPrefix(word, "sort") || strings.HasPrefix(word, "unique") || slices.Contains([]string{
		"required", "missing", "enum", "orderby", "ordering", "indexes", "indices", "path", "paths", "loc",
	}, word)
}
