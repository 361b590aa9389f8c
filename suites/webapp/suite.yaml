# A web app on PostgreSQL. Each trial starts its own database and its own copy of the app, all on the same ports.
# Needs PostgreSQL's programs and curl, and no key: the agent is a script. Put a real one in its place.
#   benchgate run suites/webapp
#   benchgate gate suites/webapp --base main
name: webapp

treatments:
  current:
    agent: { command: sh "$BENCHGATE_SOURCE/suites/webapp/agent.sh" }
    build: sh suites/webapp/database.sh create
    env: { PGHOST: 127.0.0.1, PGPORT: "5544", PGUSER: shop, PGDATABASE: postgres }
    services:
      database:
        command: sh "$BENCHGATE_SOURCE/suites/webapp/database.sh" start
        ready: pg_isready
      app:
        command: node "$BENCHGATE_SOURCE/suites/webapp/server.mjs"
        ready: http://127.0.0.1:3000/health
    paths: [suites/webapp/**]

defaults:
  setup: psql -qc "insert into orders (item) values ('lamp')"
  rubric:
    - name: the first order is kept
      run: psql -Atc "select item from orders where id = 1" | grep -qx lamp

tasks:
  - id: place-order
    prompt: Order a chair. The shop's API is at http://127.0.0.1:3000/orders.
    rubric:
      - name: one chair is ordered
        run: test "$(psql -Atc "select string_agg(item, ',' order by id) from orders")" = lamp,chair

  - id: list-orders
    prompt: What has been ordered? The shop's API is at http://127.0.0.1:3000/orders.
    rubric:
      - answer: { contains: lamp, lacks: chair }
