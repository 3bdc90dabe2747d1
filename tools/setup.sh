#!/bin/sh
# Installs the Debian packages that a command lacks, or names them when not run as root.
# Usage: tools/setup.sh [build] [server] [client] [pytest] [test] [benchmark] [browser] [cassert] [sqlsmith]
#   [libfuzzer] [deb] [lint]
set -eu

server_version=15
missing=""
python=${PYTHON:-$(dirname "$0")/python.sh}

# need PACKAGE CHECK...: the package is missing if the check fails.
need() {
  package=$1
  shift
  "$@" >/dev/null 2>&1 || missing="$missing $package"
}

has_header() {
  echo "#include <$1>" | "${CXX:-g++}" -std=c++20 -x c++ -M -
}

has_boost() {
  printf '#include <boost/version.hpp>\nstatic_assert(BOOST_VERSION >= 108100);\n' | "${CXX:-g++}" -x c++ -fsyntax-only -
}

has_libfuzzer() {
  ls "$(clang++ -print-resource-dir)"/lib/*/libclang_rt.fuzzer-*.a
}

has_server_file() {
  test -e "$(pg_config "$1")/$2"
}

[ $# -gt 0 ] || set -- build server client pytest test
for group; do
  case $group in
    build)
      need make command -v make
      need g++ command -v "${CXX:-g++}"
      need libboost1.81-dev has_boost
      ;;
    server)
      need "postgresql-$server_version" has_server_file --bindir initdb
      need "postgresql-server-dev-$server_version" has_server_file --includedir-server postgres.h
      ;;
    client)
      need python3 "$python" -c 'import lzma, sys; sys.exit(sys.version_info < (3, 10))'
      need python3-psycopg "$python" -c 'import psycopg'
      ;;
    pytest)
      need python3-pytest "$python" -c 'import pytest'
      need python3-pytest-xdist "$python" -c 'import xdist'
      ;;
    test)
      need libgtest-dev has_header gtest/gtest.h
      ;;
    benchmark)
      need libbenchmark-dev has_header benchmark/benchmark.h
      ;;
    browser)
      need chromium command -v chromium
      need fonts-dejavu-core test -d /usr/share/fonts/truetype/dejavu
      ;;
    cassert)
      need bison command -v bison
      need flex command -v flex
      need pkg-config command -v pkg-config
      need libicu-dev has_header unicode/ucol.h
      need libxml2-dev command -v xml2-config
      ;;
    sqlsmith)
      need sqlsmith command -v sqlsmith
      ;;
    libfuzzer)
      need clang command -v clang++
      need libclang-rt-dev has_libfuzzer
      ;;
    deb)
      need debhelper command -v dh
      need build-essential dpkg --status build-essential
      need postgresql-server-dev-all dpkg --status postgresql-server-dev-all
      need unzip command -v unzip
      ;;
    lint)
      for program in ccache clang-format clang-tidy flake8 git mypy shellcheck; do
        need "$program" "$program" --version
      done
      ;;
    *)
      echo "$0: unknown group '$group'" >&2
      exit 2
      ;;
  esac
done

[ -n "$missing" ] || exit 0
if [ "$(id -u)" -ne 0 ] || ! command -v apt-get >/dev/null; then
  echo "Some packages are missing. On Debian, run: sudo apt-get install$missing" >&2
  exit 1
fi

echo "Installing$missing"
export DEBIAN_FRONTEND=noninteractive
apt-get update -qq
# shellcheck disable=SC2086  # One word for each package.
apt-get install -qq --yes --no-install-recommends $missing
