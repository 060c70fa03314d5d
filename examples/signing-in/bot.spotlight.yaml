integration: bot
openapi:
  baseUrl: https://chat.example
  document:
    openapi: 3.1.0
    paths:
      /bot{token}/getMe: {get: {operationId: getMe}}
  tools:
    adjust:
      "*": {inputs: {token: {secret: secret.BOT_TOKEN}}}
