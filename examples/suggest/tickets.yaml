openapi: 3.1.0
info: {title: Tickets, version: "1"}
servers: [{url: "https://tickets.example"}]
paths:
  /tickets:
    post: {operationId: createTicket, summary: Creates a ticket.}
  /tickets/search:
    post: {operationId: searchTickets, summary: Search tickets}
  /tickets/count:
    post: {operationId: countTickets, summary: Counts the tickets that match.}
  /tickets/{id}/read:
    post:
      operationId: readTicket
      summary: Read a ticket
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
