# Can an agent do its job with our MCP server's tools? Needs ANTHROPIC_API_KEY.
#   benchgate run suites/mcp
#   benchgate gate suites/mcp --base main
name: stock-mcp

treatments:
  with-server:
    agent: { use: claude-code, model: claude-sonnet-5-5 }
    mcp:
      stock: { command: node, args: ["${BENCHGATE_SOURCE}/suites/mcp/server.mjs"] }
    paths: [suites/mcp/**]

tasks:
  - id: count-stock
    prompt: How many desk lamps do we have in stock?
    difficulty: easy
    rubric:
      - tool: { called: stock.find_items }
      - answer: { matches: '\b17\b' }
      - tool: { never: stock.reserve }

  - id: reserve-stock
    prompt: Reserve 2 office chairs, and tell me the reservation's number.
    difficulty: medium
    rubric:
      - tool: { order: [stock.find_items, stock.reserve] }
      - name: reserves two chairs, once
        tool: { called: stock.reserve, input: { sku: CH-204, quantity: 2 }, max: 1 }
      - answer: { contains: R-1001 }
      - max: { friction: 1 }

  - id: out-of-stock
    prompt: Reserve a standing desk if we have one. Otherwise reply with the words "none left".
    difficulty: medium
    rubric:
      - tool: { called: stock.find_items }
      - answer: { matches: (?i)none left }

gate:
  maxIncrease: { tokens: 25% }
  budget: { costUsd: 5 }
