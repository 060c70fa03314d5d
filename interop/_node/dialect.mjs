// Judges tool lists by their providers' documented rules, and MCP's by the
// TypeScript SDK's own schema. Each argument is a file named NAME.FORMAT.json.
import fs from 'node:fs';
import { ListToolsResultSchema } from '@modelcontextprotocol/sdk/types.js';

let where = '';
let faults = 0;
function must(holds, rule) {
  if (!holds && faults++ < 30) console.log(`${where}: ${rule}`);
}
const only = (s, keys) => Object.keys(s).forEach((key) => must(keys.includes(key), `has ${key}`));
const types = (s) => [s.type ?? []].flat();
const inner = (s) => [
  ...['properties', 'patternProperties', '$defs', 'dependentSchemas'].flatMap((key) => Object.values(s[key] ?? {})),
  ...['items', 'additionalProperties', 'prefixItems', 'anyOf', 'allOf', 'not', 'if', 'then', 'else'].flatMap((key) => s[key] ?? []),
].filter((child) => typeof child === 'object');

function walk(s, each) {
  each(s);
  inner(s).forEach((child) => walk(child, each));
}

function plain(root) {
  must(root.type === 'object' && root.properties, 'the root is not an object with properties');
  for (const key of ['oneOf', 'anyOf', 'allOf', 'enum', 'not']) must(!(key in root), `${key} is at the root`);
  for (const key of Object.keys(root.properties)) must(/^[a-zA-Z0-9_.-]{1,64}$/.test(key), `the key ${key}`);
  walk(root, (s) => {
    must(!types(s).includes('array') || s.items, 'an array has no items');
    must(s.required !== null, 'required is null');
    must(!s.$ref || root.$defs?.[s.$ref.replace('#/$defs/', '')], `${s.$ref} leads nowhere`);
  });
}

function strict(root) {
  let [properties, values] = [0, 0];
  let characters = Object.keys(root.$defs ?? {}).join('').length;
  walk(root, (s) => {
    only(s, s.$ref ? ['$ref'] : s.anyOf ? ['anyOf', 'description'] : ['type', 'description', 'enum', 'properties', 'required', 'additionalProperties',
      'items', 'pattern', 'format', 'minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'minItems', 'maxItems', ...(s === root ? ['$defs'] : [])]);
    must(s.type || s.$ref || s.anyOf, 'a value has no type');
    must(!s.format || /^(date-time|time|date|duration|email|hostname|ipv4|ipv6|uuid)$/.test(s.format), `the format ${s.format}`);
    if (types(s).includes('object')) {
      const keys = Object.keys(s.properties);
      must(s.additionalProperties === false, 'an object is open');
      must(JSON.stringify(keys.toSorted()) === JSON.stringify(s.required.toSorted()), 'a property is not required');
      properties += keys.length;
      characters += keys.join('').length;
    }
    if (s.enum) {
      must(s.enum.length <= 250 || s.enum.join('').length <= 15000, 'an enum is too large');
      must(s.enum.includes(null) === types(s).includes('null'), 'an enum and its type disagree on null');
      values += s.enum.length;
      characters += s.enum.join('').length;
    }
  });
  const known = new Map();
  const levels = (s) => {
    if (!s.$ref) return (types(s).includes('object') ? 1 : 0) + Math.max(0, ...inner({ ...s, $defs: {} }).map(levels));
    if (!known.has(s.$ref)) known.set(s.$ref, 0).set(s.$ref, levels(root.$defs[s.$ref.replace('#/$defs/', '')]));
    return known.get(s.$ref);
  };
  must(properties <= 5000 && values <= 1000 && characters <= 120000 && levels(root) <= 10, 'it is past a limit');
}

function gemini(root) {
  must(root.type === 'object', 'the root is not an object');
  walk(root, (s) => {
    only(s, s.anyOf ? ['anyOf'] : ['type', 'nullable', 'format', 'title', 'description', 'default', 'example', 'enum', 'properties', 'required', 'propertyOrdering',
      'minProperties', 'maxProperties', 'items', 'minItems', 'maxItems', 'minLength', 'maxLength', 'pattern', 'minimum', 'maximum']);
    must(s.anyOf || ['string', 'number', 'integer', 'boolean', 'array', 'object'].includes(s.type), `the type ${s.type}`);
    must(!s.enum || s.type === 'string' && s.enum.every((value) => typeof value === 'string' && value), 'an enum is not of strings');
    must(s.type !== 'array' || s.items, 'an array has no items');
    must(s.type !== 'object' || Object.keys(s.properties ?? {}).length, 'an object has no properties');
    for (const key of Object.keys(s.properties ?? {})) must(/^[a-zA-Z_][a-zA-Z0-9_]{0,63}$/.test(key), `the key ${key}`);
    for (const key of s.required ?? []) must(Object.hasOwn(s.properties, key), `${key} is required and not declared`);
  });
}

// Anthropic's limits hold for all the strict tools of one request, so used counts across the list.
function anthropicStrict(root, used) {
  used.tools++;
  walk(root, (s) => {
    only(s, s.anyOf ? ['anyOf', 'description'] : ['type', 'description', 'enum', 'properties', 'required', 'additionalProperties', 'items', 'format', 'minItems']);
    must(s.anyOf || typeof s.type === 'string', 'a value has no single type');
    must(!s.format || /^(date-time|time|date|duration|email|hostname|uri|ipv4|ipv6|uuid)$/.test(s.format), `the format ${s.format}`);
    must(!(s.minItems > 1), 'minItems is over 1');
    must(!s.enum?.some((value) => typeof value === 'object'), 'an enum is not of scalars');
    if (s.anyOf) used.unions++;
    if (s.type !== 'object') return;
    must(s.additionalProperties === false, 'an object is open');
    used.optional += Object.keys(s.properties).filter((key) => !s.required.includes(key)).length;
  });
  must(used.tools <= 20 && used.optional <= 24 && used.unions <= 16, 'the request is past a limit');
}

function anthropic(list) {
  const used = { tools: 0, optional: 0, unions: 0 };
  return list.map((t) => [t, t.input_schema, () => {
    only(t, ['name', 'description', 'input_schema', 'strict']);
    plain(t.input_schema);
    if (t.strict) anthropicStrict(t.input_schema, used);
  }]);
}

const responses = (list) => list.map((f) => [f, f.parameters, () => {
  only(f, ['type', 'name', 'description', 'parameters', 'strict']);
  must(f.type === 'function' && typeof f.strict === 'boolean', 'it is not a function that says whether it is strict');
  plain(f.parameters);
  if (f.strict) strict(f.parameters);
}]);

const openai = (list) => responses(list.map(({ type, function: f }) => ({ type, ...f })));

const formats = {
  mcp: (list) => ListToolsResultSchema.parse(list).tools.map((t) => [t, t.inputSchema, () => {
    for (const hint of ['readOnly', 'destructive', 'idempotent', 'openWorld']) must(typeof t.annotations[`${hint}Hint`] === 'boolean', `no ${hint}Hint`);
    plain(t.inputSchema);
  }]),
  openai,
  'openai-strict': openai,
  'openai-responses': responses,
  'openai-responses-strict': responses,
  anthropic,
  'anthropic-strict': anthropic,
  gemini: (list) => list.flatMap((entry) => entry.functionDeclarations).map((t) => [t, t.parameters, () => t.parameters && gemini(t.parameters)]),
};

let judged = 0;
for (const file of process.argv.slice(2)) {
  const names = new Set();
  for (const [tool, schema, judge] of formats[file.split('.').at(-2)](JSON.parse(fs.readFileSync(file, 'utf8')))) {
    where = `${file.split('/').at(-1)} ${tool.name}`;
    must(/^[a-zA-Z][a-zA-Z0-9_-]{0,63}$/.test(tool.name) && !names.has(tool.name), 'the name');
    must(tool.description && [...tool.description].length <= 1024, 'the description');
    must(!tool.description.includes("Each call waits for a person's approval") || schema.required.includes('intent'), 'it waits without an intent');
    names.add(tool.name);
    judge();
    judged++;
  }
}
console.log(`${judged} tools, ${faults} faults`);
