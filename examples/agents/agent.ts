// An agent that takes its tools from Spotlight over MCP: node agent.ts STATION TASK
import Anthropic from '@anthropic-ai/sdk';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';

const [station, task] = process.argv.slice(2);

// The SDK gives a server only a few variables, so those that name the workspace are passed on.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => name.startsWith('SPOTLIGHT_')),
) as Record<string, string>;
const spotlight = new Client({ name: 'agent', version: '1' });
await spotlight.connect(new StdioClientTransport({ command: 'spotlight', args: ['mcp', '--station', station], env }));

const tools = (await spotlight.listTools()).tools.map(
  ({ name, description, inputSchema }): Anthropic.Tool => ({ name, description, input_schema: inputSchema }),
);

async function call(use: Anthropic.ToolUseBlock): Promise<Anthropic.ToolResultBlockParam> {
  const reply = { type: 'tool_result', tool_use_id: use.id } as const;
  try {
    const result = await spotlight.callTool({ name: use.name, arguments: use.input as Record<string, unknown> });
    const texts = (result as CallToolResult).content.flatMap((part) => (part.type === 'text' ? [part.text] : []));
    return { ...reply, content: texts.join('\n'), is_error: result.isError === true };
  } catch (error) {
    return { ...reply, content: String(error), is_error: true }; // such as a tool that does not exist
  }
}

const anthropic = new Anthropic();
const messages: Anthropic.MessageParam[] = [{ role: 'user', content: task }];
try {
  for (;;) {
    const { content } = await anthropic.messages.create({
      model: 'claude-sonnet-5',
      max_tokens: 4096,
      system: spotlight.getInstructions(),
      tools,
      messages,
    });
    const uses = content.filter((block) => block.type === 'tool_use');
    if (uses.length === 0) {
      console.log(content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n'));
      break;
    }
    messages.push({ role: 'assistant', content }, { role: 'user', content: await Promise.all(uses.map(call)) });
  }
} finally {
  await spotlight.close(); // This ends the run.
}
