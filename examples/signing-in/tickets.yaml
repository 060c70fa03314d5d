openapi: 3.1.0
info: {title: Tickets, version: "1"}
servers: [{url: "https://tickets.example/v1"}]
security:
  - apiKey: []
  - password: []
paths:
  /tickets:
    get: {operationId: listTickets, summary: Lists the open tickets.}
components:
  securitySchemes:
    apiKey: {type: apiKey, in: header, name: X-Api-Key}
    password: {type: http, scheme: basic}
