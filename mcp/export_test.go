package mcp

// CallTool lets the tests see whether a call was sent, which integration.Send only tells of a write.
var CallTool = callTool

// BuildArguments lets the tests map inputs for a tool that has no server.
var BuildArguments = buildArguments
