overlay: 1.1.0
info: {title: Corrections to the Petstore, version: "1"}
actions:
  # The server takes a parameter that the description forgot.
  - target: $.paths['/pets'].get.parameters
    update: {name: breed, in: query, schema: {type: string}}
  # It never had these operations.
  - target: $.paths.*[?@.operationId == 'addPhoto' || @.operationId == 'deletePet']
    remove: true
