integration: stripe
name: Stripe
openapi:
  url: openapi.yaml
  baseUrl: http://127.0.0.1:4242
  auth: {secrets: [secret.STRIPE_KEY]}
  tools:
    approval:
      create-refund: {because: It pays money back to a customer.}
