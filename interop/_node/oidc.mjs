// Runs oidc-provider over HTTPS, and an API that takes its tokens: node oidc.mjs FOLDER ISSUER_PORT API_PORT
// The folder holds server.crt and server.key, and the private keys rsa.key and ec.key of two clients.
import { createPublicKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import Provider from 'oidc-provider';

const [folder, issuerPort, apiPort] = process.argv.slice(2);
const read = (name) => readFileSync(`${folder}/${name}`);
const tls = { cert: read('server.crt'), key: read('server.key') };
const issuer = `https://127.0.0.1:${issuerPort}`;
const resource = `https://127.0.0.1:${apiPort}`;
const scope = 'notes.read notes.write';

const service = { grant_types: ['client_credentials'], response_types: [], redirect_uris: [] };
const client_secret = 'the secret+of/a:client';
const signing = (name) => ({
  ...service,
  client_id: name,
  token_endpoint_auth_method: 'private_key_jwt',
  jwks: { keys: [{ ...createPublicKey(read(`${name}.key`)).export({ format: 'jwk' }), kid: `${name}-1` }] },
});

const provider = new Provider(issuer, {
  clients: [
    { ...service, client_id: 'basic', client_secret },
    { ...service, client_id: 'brief', client_secret, token_endpoint_auth_method: 'client_secret_post' },
    signing('rsa'),
    signing('ec'),
    {
      client_id: 'person',
      application_type: 'native',
      token_endpoint_auth_method: 'none',
      grant_types: ['authorization_code', 'refresh_token'],
      redirect_uris: ['http://127.0.0.1/oauth/callback', 'http://127.0.0.1/callback'],
    },
  ],
  ttl: { ClientCredentials: (_, token) => (token.clientId === 'brief' ? 3 : 600), AccessToken: 3 },
  clockTolerance: 0,
  issueRefreshToken: () => true,
  features: {
    clientCredentials: { enabled: true },
    devInteractions: { enabled: false },
    revocation: { enabled: true },
    resourceIndicators: {
      enabled: true,
      getResourceServerInfo: (_, asked) => ({ scope, audience: asked, accessTokenFormat: 'opaque' }),
    },
  },
});

// What the provider did, and the token that the API took last, are the test's to read at /log.
const log = { granted: [], revoked: 0, written: 0, token: '' };
provider.on('grant.success', (ctx) => log.granted.push(ctx.oidc.params.grant_type));
provider.on('grant.revoked', () => log.revoked++);

// Whoever comes to sign in is one account, which agrees at once.
async function signIn(req, res) {
  const grant = new provider.Grant({ accountId: 'account', clientId: 'person' });
  grant.addResourceScope(resource, scope);
  await provider.interactionFinished(req, res, { login: { accountId: 'account' }, consent: { grantId: await grant.save() } });
}

const endpoints = provider.callback();
createServer(tls, (req, res) => (req.url.startsWith('/interaction/') ? signIn : endpoints)(req, res)).listen(issuerPort, '127.0.0.1');

const description = { openapi: '3.1.0', paths: { '/notes': { get: { operationId: 'read' }, post: { operationId: 'write' } } } };
createServer(tls, async (req, res) => {
  const answer = (status, body) => res.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  if (req.url === '/log') return answer(200, log);
  const value = req.headers.authorization?.replace('Bearer ', '') ?? 'none';
  const token = (await provider.ClientCredentials.find(value)) ?? (await provider.AccessToken.find(value));
  if (!token || token.aud !== resource) return answer(401, { error: 'invalid_token' });
  log.token = value;
  if (req.url === '/openapi.json') return answer(200, description);
  if (!token.scopes.has(req.method === 'GET' ? 'notes.read' : 'notes.write')) return answer(403, { error: 'insufficient_scope' });
  if (req.method === 'POST') log.written++;
  answer(200, { said: `${token.clientId} may ${token.scope}, with ${value}` });
}).listen(apiPort, '127.0.0.1');
