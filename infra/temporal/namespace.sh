#!/bin/sh
# Makes TEMPORAL_NAMESPACE at TEMPORAL_ADDRESS, with Golem's search attributes. Running it again changes nothing.
set -eu

# Temporal listens before it is ready, and takes some seconds to learn of a new namespace.
patiently() {
    tries=60
    until "$@"; do
        tries=$((tries - 1))
        [ "$tries" -gt 0 ] || { echo "Gave up on $1 at $TEMPORAL_ADDRESS." >&2; exit 1; }
        sleep 2
    done
}

make_namespace() {
    temporal operator namespace describe --namespace "$TEMPORAL_NAMESPACE" >/dev/null 2>&1 ||
        temporal operator namespace create --namespace "$TEMPORAL_NAMESPACE" --retention 720h
}

add_attributes() {
    temporal operator search-attribute create --namespace "$TEMPORAL_NAMESPACE" \
        --name GolemLineage --type Keyword --name GolemLifecycle --type Keyword --name GolemPhase --type Keyword
}

patiently make_namespace
patiently add_attributes
