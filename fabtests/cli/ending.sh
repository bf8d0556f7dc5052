# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# when run ends a command, each of its processes gets SIGTERM and time to clean up
cat >worker <<'END'
trap 'sleep 1 && touch "cleaned-$1"; exit' TERM
echo $$ >"pid-$1"
[ "$1" != stopped ] || kill -STOP $$
while :; do sleep 0.1; done
END
wrapper=(sh -c 'bash worker stopped & (setsid bash worker detached &); bash worker child; true')

all_cleaned_up() {
	local name
	for name in child detached stopped; do
		[ -e "cleaned-$name" ] || fail "the $name worker could not clean up"
		! kill -0 "$(<"pid-$name")" 2>/dev/null || fail "the $name worker is still there"
	done
	rm cleaned-* pid-*
}

exits 124 fi_loopnic run --timeout 2s -- "${wrapper[@]}"
all_cleaned_up

# The signal is passed on to the wrapper alone, which leaves its children behind.
exits 143 timeout --foreground --preserve-status 2 fi_loopnic run -- "${wrapper[@]}"
all_cleaned_up
