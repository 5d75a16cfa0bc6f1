#!/bin/sh
# Starts an empty PostgreSQL in $DIR, whose one user is ann, with the password $PGPASSWORD.
set -e
for folder in /usr/lib/postgresql/*/bin; do PATH=$folder:$PATH; done
cd "$DIR"
printf '%s\n' "${PGPASSWORD:-pencil}" >password
# PostgreSQL refuses to run as root.
if [ "$(id -u)" = 0 ]; then
  set -- unshare --user --map-user=1000 --map-group=1000
fi
"$@" initdb --no-sync --username ann --pwfile password --auth scram-sha-256 data >/dev/null
exec "$@" postgres -D data -p "$PORT" -h 127.0.0.1 -k "$DIR" -c fsync=off
