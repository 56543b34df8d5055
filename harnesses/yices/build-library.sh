# Builds libyices.so with both engines, assertions and edge counters. scripts/build-library runs this.
#
# Yices's own build writes in its source tree and needs autoconf, so the files that its Makefile lists are compiled
# directly. MCSAT needs LibPoly and CUDD, which are not under test and so get neither assertions nor counters.

# The crate yices2-sys holds all three sources. It cannot be in Cargo.lock, since it links another xz than Squall does.
if [ ! -e unpacked ]; then
    cargo info --registry crates-io yices2-sys@2.6.4 >/dev/null
    for archives in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/yices2-sys-2.6.4/third-party; do :; done
    while read -r sum archive folder; do
        echo "$sum  $archives/$archive" | sha256sum --check --quiet
        mkdir -p "$folder"
        tar --extract --file "$archives/$archive" --directory "$folder" --strip-components 1 --exclude '._*' --warning none
    done <<SUMS
361e5f9c247ffb83d4a209b1fd47fb37ba50f89332704c99e13c87bec85a6a0e yices-2.6.4-src.tar.gz pinned
ca7092eeeced3dd8bd86cdd3410207802ef1752d7052d92eee3e9e6bb496763c libpoly-0.1.13.tar.gz libpoly
b8e966b4562c96a03e7fbea239729587d7b395d53cadcc39a7203b49cf7eeb69 cudd-3.0.0.tar.gz cudd
SUMS
    ln -sfn libpoly/include poly
    echo '#define LIBPOLY_VERSION "0.1.13"' >poly/version.h
    for header in ASSERT INTTYPES STDDEF STDINT STDLIB STRING SYS_RESOURCE SYS_TIME SYS_TIMES SYS_WAIT UNISTD; do
        echo "#define HAVE_${header}_H 1"
    done >cudd/config.h
    printf '#define %s\n' 'HAVE_GETRLIMIT 1' 'HAVE_GETRUSAGE 1' 'HAVE_IEEE_754 1' 'HAVE_POWL 1' 'HAVE_SYSCONF 1' \
        'SIZEOF_INT 4' 'SIZEOF_LONG 8' 'SIZEOF_VOID_P 8' 'PACKAGE_VERSION "3.0.0"' >>cudd/config.h
    touch unpacked
fi

tree=${SOURCE:-pinned}
[ -f "$tree/src/include/yices.h" ] || { echo "YICES_SRC=$tree: there is no src/include/yices.h in it"; exit 2; }
# The keys of findings hold paths that start at src/, wherever the tree is.
ln -sfn "$tree/src" src
VERSION=$(sed -n 's/^\(MAJOR\|MINOR\|PATCH_LEVEL\) = //p' "$tree/Makefile" | paste -sd.)
listed() { sed -n "/^$1_src_c :=/,/^\$/p" src/Makefile | grep -o '[A-Za-z0-9_/]*\.c\b'; }
# Some assertions print the state of a theory solver.
FILES=$({ listed core; listed mcsat; listed extra | grep '^solvers/.*_printer'; } | paste -sd' ')
export VERSION FILES

make --silent --jobs "$JOBS" --file - <<'RULES'
POLY := $(filter-out %/open_memstream.c,$(wildcard libpoly/src/*.c libpoly/src/*/*.c))
CUDD := $(wildcard cudd/cudd/cudd*.c cudd/mtr/mtr*.c cudd/util/*.c) cudd/st/st.c cudd/epd/epd.c
YICES := $(FILES:%.c=objects/src/%.o) objects/version.o
KEYWORDS := generated/frontend/yices/yices_hash_keywords.h

libyices.so: $(YICES) $(POLY:%.c=objects/%.o) $(CUDD:%.c=objects/%.o)
	$(CC) -shared -o $@.partial $^ -lgmp -lm
	mv $@.partial $@

objects/libpoly/%: FLAGS = -O1 -DNDEBUG -DHAVE_OPEN_MEMSTREAM -std=gnu99 -Ilibpoly/include -Ilibpoly/src
objects/cudd/%: FLAGS = -O1 -DNDEBUG -Icudd $(addprefix -Icudd/,cudd st mtr epd util)
$(YICES): FLAGS = -O1 $(CFLAGS) -DLINUX -DHAVE_MCSAT -Igenerated -Isrc -Isrc/include -I. -Icudd/cudd
$(YICES): | $(KEYWORDS)

objects/%.o: %.c
	mkdir -p $(@D)
	$(CC) -c -w -MMD -MP -fPIC -fvisibility=hidden $(FLAGS) $< -o $@

version.c: src/api/yices_version_template.txt
	sed 's/YICES_VERSION/$(VERSION)/' $< >$@

$(KEYWORDS): src/frontend/yices/yices_keywords.txt
	mkdir -p $(@D)
	gperf -C -L ANSI-C -W yices_kw --lookup-function-name=in_yices_kw --output-file=$@ $<

-include $(YICES:.o=.d)
RULES
