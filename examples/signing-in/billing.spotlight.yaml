integration: billing
connection:
  oauth2:
    grant: client_credentials
    token: https://login.example/oauth/token
    clientId: reports
    clientSecret: secret.BILLING_CLIENT
    scopes: [invoices.read]
    audience: https://billing.example
openapi:
  baseUrl: https://billing.example
  auth: {oauth2: {connection: true}}
  document:
    openapi: 3.1.0
    paths:
      /invoices: {get: {operationId: listInvoices}}
