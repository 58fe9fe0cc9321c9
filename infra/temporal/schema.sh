#!/bin/sh
# Brings Temporal's two databases to this version's schema. Running it again changes nothing.
set -eu

upgrade() {
    database=$1 versions=/etc/temporal/schema/postgresql/v12/$2/versioned
    set -- temporal-sql-tool --plugin postgres12 --ep "$SQL_HOST" -p "$SQL_PORT" -u temporal --db "$database"
    "$@" setup-schema -v 0.0
    "$@" update-schema -d "$versions"
}

upgrade temporal temporal
upgrade temporal_visibility visibility
