# yaml-language-server: $schema=../../../schema/suite.schema.json
# The same product, with an agent that asks a model, so that its trials can be recorded and replayed.
name: acme-replay

library:
  path: ../library

treatments:
  with-skill:
    agent:
      command: node "$BENCHGATE_SOURCE/suites/acme/replay/agent.mjs"
      provider: openai
      # `benchgate demo` serves a scripted model here. For a real one, remove this and `secrets`, and name it in agent.mjs.
      baseUrl: ${DEMO_MODEL_URL}
    secrets: [DEMO_MODEL_URL]
    setup: mkdir -p bin && install -m 755 "$BENCHGATE_SOURCE/suites/acme/product/acme" bin/acme
    skills: [suites/acme/skills/acme]

tasks:
  - id: look-up
    prompt: Look up the flag `new-search`.
    rubric:
      - answer: { contains: production }
  - id: create
    prompt: Create the flag `gift-wrap` for the team `checkout`.
    rubric:
      - { file: flags/gift-wrap.conf, contains: owner=checkout }

prices:
  scripted: { input: 3, output: 15 }
