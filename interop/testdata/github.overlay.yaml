overlay: 1.1.0
info: {title: One action of each sort, version: "1"}
actions:
  - target: $.paths.*[?@.deprecated == true]
    remove: true
  - target: $.paths['/gists'].get.summary
    update: Lists what is stored.
  - target: $.paths['/gists'].get.parameters
    update: [{name: shelf, in: query, schema: {type: string, enum: [top, bottom]}}]
  # openapi-format's $..[?...] passes over the items of lists, which RFC 9535 includes.
  - target: $..properties[?@.type == 'integer' && !@.description]
    update: {description: A count.}
  - target: $..[?length(@.enum) > 12].enum
    remove: true
  - target: $.components.parameters.*.schema.enum[?@ == 'asc']
    remove: true
  - target: $.paths
    update: {/snippets: {}}
  - target: $.paths['/snippets']
    copy: $.paths['/gists']
  - target: $.paths['/snippets'][?match(@.operationId, 'gists/.*')].operationId
    remove: true
