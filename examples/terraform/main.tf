terraform {
  required_providers {
    spotlight = { source = "spotlight-tools/spotlight" }
  }
}

variable "base_url" {
  type    = string
  default = "https://petstore.example/v3"
}

data "spotlight_team" "default" {
  key = "default"
}

resource "spotlight_integration" "petstore" {
  team_id = data.spotlight_team.default.id
  definition = {
    integration = "petstore"
    name        = "Petstore"
    openapi = {
      url     = "../../fixtures/petstore.yaml"
      baseUrl = var.base_url
      tools = {
        include  = ["list-pets", "update-pet", "delete-pet"]
        approval = { "delete-pet" = { because = "It deletes a pet for good." } }
      }
    }
  }
}

resource "spotlight_line" "main" {
  team_id = data.spotlight_team.default.id
  key     = "main"

  station {
    key       = "triage"
    harness   = "claude-code"
    tools     = [spotlight_integration.petstore.tools["list-pets"]]
    passes_to = ["care"]
  }

  station {
    key     = "care"
    harness = "codex"
    tools   = values(spotlight_integration.petstore.tools)
  }
}
