#!/bin/sh
# Makes the namespace, and a random password for each server that has no Secret yet. skaffold runs it before deploying.
set -eu

kube() {
    kubectl --context "${SKAFFOLD_KUBE_CONTEXT:-}" --namespace fishway "$@"
}

# The Secret's name, then the server's address with %s for the password. No password is put on a command line.
make_secret() {
    found=$(kube get secret "$1" --ignore-not-found --output name)
    [ -z "$found" ] || return 0
    password=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
    {
        echo "password=$password"
        [ $# -eq 1 ] || printf "url=$2\n" "$password"
    } | kube create secret generic "$1" --from-env-file=/dev/stdin
}

kube apply --filename "$(dirname "$0")/base/namespace.yaml"
make_secret postgres 'postgresql://fishway:%s@postgres:5432/fishway?sslmode=verify-full&sslrootcert=/etc/fishway/postgres/ca.crt'
make_secret redis 'rediss://:%s@redis:6379/0?ssl_ca_certs=/etc/fishway/redis/ca.crt'
make_secret grafana
