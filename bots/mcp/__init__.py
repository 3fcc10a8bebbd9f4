"""The tools that other assistants call over MCP. The SDK is slow to import, so this package loads late."""
