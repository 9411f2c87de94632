# make           libblockenv.so and libblockenv.a
# make example   examples/hint, which prints one hint
# For another platform, name its tools, as in: make CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar

CFLAGS ?= -O2
OBJECTS := blockenv.o core.o

.PHONY: all example clean
all: libblockenv.so libblockenv.a
example: examples/hint

libblockenv.so: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $(OBJECTS) -lm

libblockenv.a: $(OBJECTS)
	$(AR) rcs $@ $(OBJECTS)

examples/hint: examples/hint.c libblockenv.a
	$(CC) $(CFLAGS) $(LDFLAGS) -I. -o $@ examples/hint.c libblockenv.a -lm

blockenv.o: blockenv.h core.h
core.o: core.h runtime.h
%.o: %.c
	$(CC) $(CPPFLAGS) $(CFLAGS) -fPIC -fvisibility=hidden -c -o $@ $<

clean:
	rm -f $(OBJECTS) libblockenv.so libblockenv.a examples/hint
