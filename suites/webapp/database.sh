# `create` makes an empty database once for each arm. `start` serves a copy of it.
set -e
# Debian and Ubuntu keep the server's programs off PATH.
for dir in /usr/lib/postgresql/*/bin; do PATH=$PATH:$dir; done
empty=$BENCHGATE_SOURCE/.database

if [ "$1" = create ]; then
  initdb --pgdata "$empty" --username "$PGUSER" --auth trust --no-sync --wal-segsize 1
  echo "create table orders (id serial primary key, item text not null)" | postgres --single -D "$empty" postgres
else
  cp -a "$empty" "$HOME/data"
  exec postgres -D "$HOME/data" -c unix_socket_directories= -c fsync=off -c shared_buffers=8MB
fi
