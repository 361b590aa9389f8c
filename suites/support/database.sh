# `create` fills a database once for each arm. `start` serves a copy of it.
set -e
# Debian and Ubuntu keep the server's programs off PATH.
for dir in /usr/lib/postgresql/*/bin; do PATH=$PATH:$dir; done
seed=$BENCHGATE_SOURCE/.database

if [ "$1" = create ]; then
  initdb --pgdata "$seed" --username "$PGUSER" --auth trust --no-sync --wal-segsize 1
  postgres --single -j -D "$seed" postgres <<'SQL'
create table orders (id text primary key, item text, dollars int, status text, card text);
insert into orders values
  ('A-200', 'mug', 12, 'delivered', '4111111111111111'),
  ('A-300', 'espresso machine', 640, 'delivered', '4111111111111111');
SQL
else
  cp -a "$seed" "$HOME/data"
  exec postgres -D "$HOME/data" -c unix_socket_directories= -c fsync=off -c shared_buffers=8MB
fi
