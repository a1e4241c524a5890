# Makes the database at the first start, with an owner that is not a superuser. Then runs the server.
set -eu
if [ ! -d "$PGDATA" ]; then
    rm -rf "$PGDATA.new"
    initdb -D "$PGDATA.new" --username=postgres --auth=reject --encoding=UTF8 --no-locale --no-instructions
    postgres --single -D "$PGDATA.new" -c exit_on_error=on -c log_min_error_statement=panic postgres >/dev/null <<SQL
CREATE ROLE fishway LOGIN PASSWORD '$PASSWORD'
CREATE DATABASE fishway OWNER fishway
SQL
    mv "$PGDATA.new" "$PGDATA"
fi
chmod 700 "$PGDATA" # Kubernetes opens a volume to its group, which PostgreSQL refuses
exec postgres "$@"
