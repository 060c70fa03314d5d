package testkit

import (
	"crypto/sha256"
	"fmt"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Postgres returns the URL of a schema that belongs to a folder, in the database
// that SPOTLIGHT_TEST_POSTGRES names. Without that it returns "", which stands for SQLite.
func Postgres(t testing.TB, folder string) string {
	t.Helper()
	url := os.Getenv("SPOTLIGHT_TEST_POSTGRES")
	if url == "" {
		return ""
	}
	conn, err := pgx.Connect(t.Context(), url)
	Must(t, err)
	schema := fmt.Sprintf("test%x", sha256.Sum256([]byte(folder)))[:24]
	_, err = conn.Exec(t.Context(), "CREATE SCHEMA IF NOT EXISTS "+schema)
	Must(t, err)
	Must(t, conn.Close(t.Context()))
	return url + "&search_path=" + schema
}
