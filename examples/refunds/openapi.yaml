openapi: 3.1.0
info: {title: A stand-in for Stripe, version: "1"}
security: [{secretKey: []}]
components:
  securitySchemes:
    secretKey: {type: http, scheme: bearer}
paths:
  /v1/charges:
    get:
      operationId: listCharges
      summary: Lists the latest charges.
      responses: {"200": {description: The charges.}}
  /v1/refunds:
    post:
      operationId: createRefund
      summary: Pays back all or part of a charge.
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [charge, amount]
              properties:
                charge: {type: string, description: The id of the charge.}
                amount: {type: integer, minimum: 1, description: "How much to pay back, in cents."}
                reason: {type: string, enum: [duplicate, fraudulent, requested_by_customer]}
                note: {type: string, description: A note for your own records.}
      responses: {"200": {description: The refund.}}
