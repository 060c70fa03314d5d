package search_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// withInputs gives a tool further inputs, as members of a schema's properties. Those that are named are required.
func withInputs(tools []toolspec.Tool, id, properties string, required ...string) {
	tool, _ := toolspec.Find(tools, id)
	for name, place := range tool.Places() {
		if place.In == toolspec.InPath {
			properties += `,"` + name + `":{}`
		}
	}
	tool.InputSchema = fmt.Appendf(nil, `{"properties":{%s},"required":["%s"]}`, properties, strings.Join(required, `","`))
}

func sourcesOf(tools []toolspec.Tool, id string) string {
	tool, _ := toolspec.Find(tools, id)
	var lines []string
	for _, source := range toolspec.NewIndex(tools).IDSources(tool) {
		lines = append(lines, source.Input+": "+strings.Join(source.Tools, " "))
	}
	return strings.Join(lines, "; ")
}

const school = `
school.add-grade POST /courses/{course_id}/grades Add a grade
school.archive-room POST /rooms/{id}/archive/{format} Archive a room
school.delete-comment DELETE /courses/{course_id}/comments/{id} Delete a comment
school.delete-room DELETE /rooms/{id} Delete a room
school.enrol POST /enrolments Enrol a student
school.find-students GET /search/students Search for students
school.follow PUT /me/followings/{student_id} Follow a student
school.get-course GET /courses/{course_id} Get a course
school.get-exam-session GET /exams/sessions/{id} Get a session
school.get-locker GET /lockers/{locker_id} Get a locker
school.get-student GET /students/{student_id} Get a student
school.list-blog-comments GET /blogs/{blog_id}/comments List a blog's comments
school.list-comments GET /courses/{course_id}/comments List comments
school.list-courses GET /courses List courses
school.list-followings GET /me/followings List followings
school.list-login-sessions GET /logins/sessions List sessions
school.list-rooms GET /rooms.json List rooms
school.list-similar GET /courses/{course_id}/similar List similar courses
school.new-course POST /courses Create a course
school.report GET /reports/{period} Get a report
school.reports GET /reports List reports
school.get-list GET /lists/{list_id} Get a reading list
school.get-page GET /lists/{list_id}/pages/{id} Get a page
school.get-trip GET /trips/{trip_id} Get a trip
school.list-locker-sizes GET /locker_sizes List sizes
school.lists GET /lists Show the reading lists
school.pages GET /lists/{list_id}/pages Show the pages
school.search-trips POST /trips/search Search trips
other.list-lockers GET /lockers List lockers`

func TestSourcesOfIDs(t *testing.T) {
	t.Parallel()
	tools := toolsFrom(school)
	withInputs(tools, "enrol", `"student":{},"courseIds":{"type":"array"},"comment":{},"room_id":{}`,
		"student", "courseIds", "comment")
	withInputs(tools, "add-grade", `"data":{"properties":{"studentId":{}},"required":["studentId"]}`, "data")
	report, _ := toolspec.Find(tools, "report")
	report.InputSchema = []byte(`{"properties":{"period":{"enum":["day","week"]}}}`)
	pinned, _ := toolspec.Find(tools, "delete-room")
	pinned.InputSchema = []byte(`{"properties":{}}`)
	for id, want := range map[string]string{
		"get-page":         "list_id: lists; id: pages",
		"get-trip":         "trip_id: search-trips",
		"delete-room":      "",
		"get-course":       "course_id: list-courses",
		"get-student":      "student_id: find-students",
		"delete-comment":   "course_id: list-courses; id: list-comments",
		"archive-room":     "id: list-rooms",
		"follow":           "student_id: find-students",
		"enrol":            "student: find-students; courseIds: list-courses",
		"add-grade":        "course_id: list-courses; data.studentId: find-students",
		"get-exam-session": "",
		"get-locker":       "",
		"report":           "",
		"list-courses":     "",
	} {
		if got := sourcesOf(tools, id); got != want {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}
}

func TestAnAnswerGivesTheIDsThatNoPathDoes(t *testing.T) {
	t.Parallel()
	tools := toolsFrom(school)
	student, _ := toolspec.Find(tools, "get-student")
	for _, answer := range []string{"{name: string, locker_id?: integer}", "{lockers: [{id: integer}]}"} {
		student.Answer = answer
		testkit.Equal(t, sourcesOf(tools, "get-locker"), "locker_id: get-student")
	}
}

func TestAnOutlineHasTheSourcesOfItsTool(t *testing.T) {
	t.Parallel()
	tools := toolsFrom(school)
	withInputs(tools, "add-grade", `"data":{"properties":{"studentId":{}},"required":["studentId"]}`, "data")
	var outlines []toolspec.Tool
	for i := range tools {
		outlines = append(outlines, tools[i].Outline())
	}
	for _, tool := range tools {
		testkit.Equal(t, sourcesOf(outlines, tool.ID), sourcesOf(tools, tool.ID))
	}
}

func TestAnEarlierReleasesOutlineStillHasTheSourcesOfItsPath(t *testing.T) {
	t.Parallel()
	tools := toolsFrom(school)
	for i := range tools {
		tools[i].InputSchema = []byte("{}")
	}
	testkit.Equal(t, sourcesOf(tools, "get-course"), "course_id: list-courses")
}

func TestADoubtfulSourceIsNotNamed(t *testing.T) {
	t.Parallel()
	tools := toolsFrom(`
chat.mute POST /mutes Mute a user
chat.calls-info GET /calls.info Get a call
chat.users-info GET /users.info Get a user
chat.banned GET /banned_users List banned users
chat.create-room POST /rooms Create a room
chat.create-room-link POST /links Create a link to a room
chat.delete-room-users DELETE /rooms/{room_id}/users Remove users
chat.get-create-room GET /#Action=CreateRoom Create a room
chat.get-bot GET /bots/{bot_id} Get a bot
chat.get-upload GET /upload/{id} Get an upload
chat.get-user GET /users/{user_id} Get a user
chat.my-bot GET /bots/me Get the calling bot
chat.rooms GET /rooms List rooms
chat.upload-settings GET /upload/meta Get the limit on size
chat.users GET /users List users`)
	withInputs(tools, "mute", `"user_id":{}`, "user_id")
	withInputs(tools, "calls-info", `"id":{}`, "id")
	withInputs(tools, "create-room", `"room_name":{}`, "room_name")
	withInputs(tools, "create-room-link", `"room_name":{}`, "room_name")
	withInputs(tools, "delete-room-users", `"ids":{}`, "ids")
	for tool, want := range map[string]string{
		"mute":              "user_id: users",
		"calls-info":        "",
		"create-room":       "",
		"create-room-link":  "room_name: rooms",
		"delete-room-users": "room_id: rooms",
		"get-bot":           "bot_id: my-bot",
		"get-upload":        "",
	} {
		testkit.Equal(t, tool+" "+sourcesOf(tools, tool), tool+" "+want)
	}
}

func TestAnIDThatIsNamedForNoRecordComesFromItsCollection(t *testing.T) {
	t.Parallel()
	tools := toolsFrom(`
school.list-buses GET /buses List buses
school.list-rooms GET /rooms List rooms
school.replace-room PUT /rooms/{asset_id} Replace a room`)
	buses, _ := toolspec.Find(tools, "list-buses")
	buses.Answer = "[{asset_id: string}]"
	testkit.Equal(t, sourcesOf(tools, "replace-room"), "asset_id: list-rooms")
}
