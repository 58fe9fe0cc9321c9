#!/bin/sh
# Writes .env beside compose.yaml, with new random secrets, and an empty golem.env for your own settings.
set -eu
cd "$(dirname "$0")"
umask 077

secret() {
    od -An -v -N32 -tx1 /dev/urandom | tr -d ' \n' | cut -c1-43
}

: >>golem.env
if [ -e .env ]; then
    echo "$PWD/.env exists, and is kept: PostgreSQL has its passwords."
    exit
fi
cat >.env <<END
ADMIN_PASSWORD=$(secret)
GOLEM_PASSWORD=$(secret)
TEMPORAL_PASSWORD=$(secret)
QDRANT_KEY=$(secret)
STYX_TOKEN=styx_owner_$(secret)
END
echo "Wrote $PWD/.env. Keep it: PostgreSQL takes these passwords at its first start."
