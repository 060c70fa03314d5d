// Reads a JSON list of URL-encoded forms, and prints each as qs decodes it.
import fs from 'node:fs';
import qs from 'qs';

const forms = JSON.parse(fs.readFileSync(0, 'utf8'));
console.log(JSON.stringify(forms.map((form) => qs.parse(form, { depth: 50, parameterLimit: Infinity }))));
