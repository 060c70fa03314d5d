// node yoga.mjs SCHEMA [--no-introspection]
// Serves an SDL file on loopback with made-up values, and prints its URL.
// A field's arguments come back in the answer's extensions.
import fs from 'node:fs';
import http from 'node:http';
import { NoSchemaIntrospectionCustomRule, buildSchema, getNullableType, isAbstractType, isEnumType, isLeafType, isListType, isObjectType } from 'graphql';
import { createYoga } from 'graphql-yoga';

const schema = buildSchema(fs.readFileSync(process.argv[2], 'utf8'), { assumeValid: true });

function sample(wrapped) {
  const type = getNullableType(wrapped);
  if (isListType(type)) return [sample(type.ofType)];
  if (isEnumType(type)) return type.getValues()[0].value;
  if (isLeafType(type)) return { Int: 1, Float: 1.5, Boolean: true }[type.name] ?? 'text';
  return { __typename: (isAbstractType(type) ? schema.getPossibleTypes(type).at(-1) : type).name };
}

for (const type of Object.values(schema.getTypeMap()))
  if (isObjectType(type) && !type.name.startsWith('__'))
    for (const field of Object.values(type.getFields()))
      field.resolve = (_, args, context) => {
        if (args.id === 'missing') throw new Error('there is no such record');
        if (Object.keys(args).length) context.received[field.name] = args;
        return sample(field.type);
      };

const yoga = createYoga({
  schema,
  logging: false,
  maskedErrors: false,
  context: () => ({ received: {} }),
  plugins: [
    { onValidate: ({ addValidationRule }) => void (process.argv[3] === '--no-introspection' && addValidationRule(NoSchemaIntrospectionCustomRule)) },
    { onExecute: ({ args }) => ({ onExecuteDone: ({ result, setResult }) => setResult({ ...result, extensions: args.contextValue.received }) }) },
  ],
});
const server = http.createServer(yoga).listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/graphql`));
