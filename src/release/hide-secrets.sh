# Sourced by both launchers. Every user of a machine can read a process's arguments, so the flags that may
# hold a password are turned into their variables, and the launcher starts again without them.
case ${1:-} in serve | backup | restore) left=$# ;; *) left=0 ;; esac
moved=
while [ "$left" -gt 0 ]; do
  flag=${1%%=*} value='' words=1
  case $flag in --database-url | --peer-database-url | --oidc-client-secret | --trino-url)
    if [ "$1" != "$flag" ]; then value=${1#*=}; elif [ "$left" -gt 1 ]; then value=$2 words=2; fi ;;
  esac
  case $value in
    # A flag without a value is left for Tarn to refuse.
    '' | --*) set -- "$@" "$1" && words=1 ;;
    *) export "TARN_$(printf %s "${flag#--}" | tr 'a-z-' 'A-Z_')=$value" && moved=yes ;;
  esac
  shift "$words"
  left=$((left - words))
done
[ -z "$moved" ] || exec "$0" "$@"
