//go:build interop

package interop_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// eventually waits for what a server does in the background.
func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// Kubernetes needs no correction.
func TestKubernetesJobs(t *testing.T) {
	t.Parallel()
	k := startKubernetes(t)
	definition := fmt.Sprintf("openapi: {url: %s/openapi/v2, auth: {secrets: [secret.KEY]}}", k.url)
	bothWays(t, func(j *job) {
		j.env = []string{"SSL_CERT_FILE=" + k.authorityFile}
		j.setSecret(&k.realServer, k.token, "--prefix", "Bearer ")
		j.apply(definition)

		j.do("create-core-v1-namespace", `{"metadata": {"name": %q}}`, j.way)
		j.do("create-apiextensions-v1-custom-resource-definition", `{
			"metadata": {"name": "pools.%s.example.com"},
			"spec": {
				"group": "%[1]s.example.com", "scope": "Namespaced", "names": {"kind": "Pool", "plural": "pools"},
				"versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {
					"type": "object",
					"properties": {"spec": {"type": "object", "properties": {"size": {"type": "integer"}, "zone": {"type": "string"}}}}
				}}}]
			}}`, j.way)
		changeDeployment(j, k)
		pageConfigMaps(j, k)

		pools := fmt.Sprintf("/apis/%s.example.com/v1/namespaces/", j.way)
		eventually(j, "the description to have the custom resource", func() bool {
			return strings.Contains(k.get(j, "/openapi/v2"), pools)
		})
		j.apply(definition)
		pool := pools + j.way + "/pools/main"
		suffix := "-" + j.way + "-example-com-v1-namespaced-pool"
		j.do("create"+suffix, `{"namespace": %q, "apiVersion": "%[1]s.example.com/v1", "kind": "Pool",
			"metadata": {"name": "main"}, "spec": {"size": 1, "zone": "north"}}`, j.way)
		j.do("patch"+suffix, `{"namespace": %q, "name": "main", "body": {"spec": {"size": 2}}}`, j.way)
		testkit.Equal(j, valueAt(j, k.get(j, pool), "spec"), `{"size":2,"zone":"north"}`)
		j.do("delete"+suffix, `{"namespace": %q, "name": "main"}`, j.way)
		status, _, _ := k.try(j, http.MethodGet, pool, "")
		testkit.Equal(j, status, http.StatusNotFound)

		j.apply(definition, "--call-timeout", "3s")
		watched := j.do("list-apps-v1-namespaced-deployment", `{"namespace": %q, "watch": true, "resourceVersion": "0"}`, j.way)
		testkit.Equal(j, valueAt(j, watched.body, "type"), "ADDED")
		testkit.Equal(j, valueAt(j, watched.body, "object", "spec", "replicas"), "3")
		testkit.Holds(j, watched.notes, "The stream was cut")
	})
}

// changeDeployment creates and patches a built-in resource.
func changeDeployment(j *job, k *kubernetesServer) {
	j.do("create-apps-v1-namespaced-deployment", `{"namespace": %q, "metadata": {"name": "web"}, "spec": {
		"selector": {"matchLabels": {"app": "web"}},
		"strategy": {"rollingUpdate": {"maxSurge": 2, "maxUnavailable": "10%%"}},
		"template": {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [
			{"name": "app", "image": "app:1", "resources": {"limits": {"cpu": "500m", "memory": "1Gi"}},
				"readinessProbe": {"httpGet": {"port": 8080}}},
			{"name": "logs", "image": "logs:1"}
		]}}}}`, j.way)
	patch := func(spec string) jobResult {
		return j.do("patch-apps-v1-namespaced-deployment", `{"namespace": %q, "name": "web", "body": {"spec": %s}}`, j.way, spec)
	}
	patch(`{"replicas": 3}`)
	testkit.Holds(j, patch(`{"replicsa": 5}`).notes, "Warning: 299", "spec.replicsa")
	patch(`{"template": {"spec": {"containers": [{"name": "app", "image": "app:2"}]}}}`)

	spec := valueAt(j, k.get(j, "/apis/apps/v1/namespaces/"+j.way+"/deployments/web"), "spec")
	testkit.Equal(j, valueAt(j, spec, "replicas"), "3")
	testkit.Equal(j, valueAt(j, spec, "strategy", "rollingUpdate"), `{"maxSurge":2,"maxUnavailable":"10%"}`)
	// A patch of one container leaves the other, as with kubectl.
	testkit.Equal(j, valueAt(j, spec, "template", "spec", "containers", "0", "image"), "app:2")
	testkit.Equal(j, valueAt(j, spec, "template", "spec", "containers", "1", "image"), "logs:1")
}

// pageConfigMaps reads a list by its continue token, with a selector that must hold on every page.
func pageConfigMaps(j *job, k *kubernetesServer) {
	var odd []string
	for i, name := range numberedNames(14) {
		k.send(j, http.MethodPost, "/api/v1/namespaces/"+j.way+"/configmaps",
			fmt.Sprintf(`{"metadata": {"name": %q, "labels": {"odd": "%d"}}}`, name, i%2))
		if i%2 == 1 {
			odd = append(odd, name)
		}
	}
	inputs := fmt.Sprintf(`{"namespace": %q, "limit": 3, "labelSelector": "odd=1"}`, j.way)
	j.checkPaging(pagedList{
		tool: "list-core-v1-namespaced-config-map", inputs: inputs, field: "items.metadata.name", want: odd, pages: 3,
	})
}
